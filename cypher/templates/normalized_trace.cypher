// Which rows of a pipeline does this one come from, through which normalized steps?
// Each record is one step behind some `keys` of a dataset, and one kept row that they come from.
// Steps whose input was not kept lead to the same rows as the step before them.
// Parameters:
//   $dataset            the name of the dataset, or an alias
//   $key                the key of the row; a composite one is a JSON array of texts
//   $namespace = null   its namespace, or null for any
//   $limit = null       the most records to list, or null for all
MATCH (given:Name {prefix: left($dataset, 1000)}) USING INDEX SEEK given:Name(prefix)
WHERE given.name = $dataset AND coalesce($namespace, given.namespace) = given.namespace
MATCH (given)-[:NAMES]->(named)
WITH DISTINCT named
MATCH (named)-[:CURRENT]->(batch)
MATCH (start:Row {_batch: batch.id, _key: toString($key)}) USING INDEX SEEK start:Row(_batch, _key)
WHERE NOT EXISTS {
  MATCH (named)-[:CURRENT]->(later {mode: 'upsert'})
  WHERE [later.ingest, later.version] > [batch.ingest, batch.version]
  MATCH (:Row {_batch: later.id, _key: start._key})
}
CALL (start) {
  MATCH path = (start)-[:DERIVED_FROM*0..]->(row)
  WHERE all(e IN relationships(path) WHERE (e.link IS NULL OR EXISTS { MATCH (:Load {id: e.link}) }))
  WITH row, min(length(path)) AS depth
  RETURN row, depth
}
WITH row, min(depth) AS depth
MATCH (row)-[e:DERIVED_FROM]->(parent) WHERE e.steps IS NOT NULL
MATCH (batch:Batch {id: row._batch})<-[:ADDED]-(version)<-[:HAS_VERSION]-(target)
MATCH (plan:Plan {id: batch.plan})-[:HAS_STEP]->(step) WHERE step.position IN e.steps
// Rows that share a row set are listed together, so that n rows from m make m records, not n * m.
WITH batch, target, step, parent, e.exact AS exact, row, depth ORDER BY row._position
WITH batch, target, step, parent, exact, min(depth) AS depth, collect(DISTINCT row._key) AS keys
OPTIONAL MATCH (parent:RowSet)-[:DERIVED_FROM]->(member)
WITH batch, target, step, exact, depth, keys, coalesce(member, parent) AS row
MATCH (read:Batch {id: row._batch})<-[:ADDED]-()<-[:HAS_VERSION]-(source)
WITH batch, target, step, exact, keys, row, read, source, depth
ORDER BY depth, target.name, step.position DESC, source.name, row._position, keys
LIMIT coalesce(toInteger($limit), 9223372036854775807)
RETURN batch.job AS job, step.position AS step, step.property AS property,
       COLLECT { MATCH (step)-[:COMBINES]->(o) RETURN o.name ORDER BY o.position } AS transformations,
       step.input AS input, target.namespace AS namespace, target.name AS dataset,
       batch.version AS version, keys, source.namespace AS source_namespace,
       source.name AS source_dataset, read.version AS source_version, row._key AS source_key, exact,
       row AS source_row
