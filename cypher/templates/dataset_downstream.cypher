// Which datasets does this one feed, step by step?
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
RETURN depth, dataset.namespace AS namespace, dataset.name AS dataset,
       COLLECT { MATCH (dataset)<-[:DERIVED_FROM]-(next) RETURN DISTINCT next.name AS name ORDER BY name }
         AS feeds,
       dataset.id AS id
ORDER BY depth, namespace, dataset
