// Which are the first sources of this column?
// Parameters:
//   $dataset            the name of the dataset, or an alias
//   $column             the name of the column
//   $namespace = null   its namespace, or null for any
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
  RETURN column, depth
}
WITH column, min(depth) AS depth
WHERE NOT EXISTS { (column)-[:DERIVED_FROM]->(next) WHERE next <> column }
MATCH (column)<-[:HAS_COLUMN]-(dataset)
RETURN depth, dataset.namespace AS namespace, dataset.name AS dataset, column.name AS column,
       column.generated AS generated, column.id AS id
ORDER BY depth, namespace, dataset, column
