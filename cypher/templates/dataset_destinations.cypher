// In which datasets does this one end up?
// Parameters:
//   $dataset            the name of the dataset, or an alias
//   $namespace = null   its namespace, or null for any
MATCH (given:Name {prefix: left($dataset, 1000)}) USING INDEX SEEK given:Name(prefix)
WHERE given.name = $dataset AND coalesce($namespace, given.namespace) = given.namespace
MATCH (given)-[:NAMES]->(named)
WITH DISTINCT named
CALL (named) {
  MATCH path = (named)<-[:DERIVED_FROM*0..]-(dataset)
  WITH dataset, min(length(path)) AS depth
  RETURN dataset, depth
}
WITH dataset, min(depth) AS depth
WHERE NOT EXISTS { (dataset)<-[:DERIVED_FROM]-(next) WHERE next <> dataset }
RETURN depth, dataset.namespace AS namespace, dataset.name AS dataset, dataset.id AS id
ORDER BY depth, namespace, dataset
