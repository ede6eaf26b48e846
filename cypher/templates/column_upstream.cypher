// Which columns does this one come from, step by step?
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
CALL (start) {
  MATCH path = (start)-[:DERIVED_FROM*0..]->(column)
  WITH column, min(length(path)) AS depth
  RETURN column, depth LIMIT coalesce(toInteger($limit), 9223372036854775807)
}
WITH column, min(depth) AS depth
MATCH (column)<-[:HAS_COLUMN]-(dataset)
RETURN depth, dataset.namespace AS namespace, dataset.name AS dataset, column.name AS column,
       COLLECT {
         MATCH (column)-[:DERIVED_FROM]->(next)<-[:HAS_COLUMN]-(holder)
         RETURN DISTINCT holder.name + '.' + next.name AS name ORDER BY name
       } AS derived_from,
       column.id AS id
ORDER BY depth, namespace, dataset, column
