// Which datasets would a change to this one reach, through which jobs, and who owns them?
// Parameters:
//   $dataset            the name of the dataset, or an alias
//   $namespace = null   its namespace, or null for any
//   $limit = null       the most nodes to visit from each start, or null for all
MATCH (given:Name {prefix: left($dataset, 1000)}) USING INDEX SEEK given:Name(prefix)
WHERE given.name = $dataset AND coalesce($namespace, given.namespace) = given.namespace
MATCH (given)-[:NAMES]->(named)
WITH DISTINCT named
CALL (named) {
  MATCH path = (named)<-[:DERIVED_FROM*0..]-(dataset)
  WITH dataset, min(length(path)) AS depth
  RETURN dataset, depth LIMIT coalesce(toInteger($limit), 9223372036854775807)
}
WITH dataset, min(depth) AS depth
WITH collect(dataset) AS reached, collect([dataset, depth]) AS found
UNWIND found AS each
WITH reached, each[0] AS dataset, each[1] AS depth WHERE depth > 0
RETURN depth, dataset.namespace AS namespace, dataset.name AS dataset, dataset.owners AS owners,
       COLLECT {
         MATCH (dataset)-[e:DERIVED_FROM]->(source) WHERE source IN reached
         RETURN DISTINCT e.job AS job ORDER BY job
       } AS jobs,
       dataset.id AS id
ORDER BY depth, namespace, dataset
