// Which columns and datasets would a change to this column reach, and who owns them?
// It follows influences too. It cannot follow a dataset edge that is `opaque`; `impact` reports those.
// Parameters:
//   $dataset            the name of the dataset, or an alias
//   $column             the name of the column
//   $namespace = null   its namespace, or null for any
//   $limit = null       the most nodes to visit from each start, or null for all
MATCH (given:Name {prefix: left($dataset, 1000)}) USING INDEX SEEK given:Name(prefix)
WHERE given.name = $dataset AND coalesce($namespace, given.namespace) = given.namespace
MATCH (given)-[:NAMES]->(named)
WITH DISTINCT named
MATCH (named)-[:HAS_COLUMN]->(start)
WHERE start.name = $column
   OR (start.name STARTS WITH $column + '.' AND (start.parent IS NOT NULL OR NOT start.declared))
WITH collect(start) AS starts, range(1, 100000)[..coalesce(toInteger($limit), 100000)] AS depths
// Breadth first, since an influence on a whole dataset turns the path round to its columns.
WITH reduce(walk = {seen: starts, frontier: starts, found: []}, depth IN depths |
  CASE WHEN walk.frontier = [] OR size(walk.seen) >= toInteger($limit) THEN walk ELSE head(COLLECT {
    WITH COLLECT {
      UNWIND walk.frontier AS near
      MATCH (near)<-[e:DERIVED_FROM|INFLUENCED_BY]-(target)
      UNWIND [target] + CASE WHEN near:Column THEN [(target)-[:HAS_COLUMN]->(c) | c] ELSE [] END AS far
      WITH DISTINCT far, e.job AS job WHERE NOT far IN walk.seen
      RETURN {node: far, job: job, depth: depth}
    } AS found
    WITH found, COLLECT { UNWIND found AS each RETURN DISTINCT each.node } AS new
    RETURN {seen: walk.seen + new, frontier: new, found: walk.found + found}
  }) END
).found AS reached
UNWIND reached AS found
WITH found ORDER BY found.job
WITH found.node AS node, min(found.depth) AS depth, collect(found.job) AS jobs
WITH node, depth, jobs, coalesce(head([(node)<-[:HAS_COLUMN]-(holder) | holder]), node) AS dataset
RETURN depth, dataset.namespace AS namespace, dataset.name AS dataset,
       CASE WHEN node:Column THEN node.name END AS column, dataset.owners AS owners, jobs,
       node.id AS id
ORDER BY depth, namespace, dataset, column
