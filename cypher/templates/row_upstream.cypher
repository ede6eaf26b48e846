// Which rows does this one come from, step by step?
// It takes an absolute pointer only where a row has no relative one.
// It leaves out the row links that `repair` inferred.
// Parameters:
//   $dataset            the name of the dataset, or an alias
//   $key                the key of the row; a composite one is a JSON array of texts
//   $namespace = null   its namespace, or null for any
//   $limit = null       the most nodes to visit from each start, or null for all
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
  MATCH path = (start)-[:DERIVED_FROM|ORIGINATES_FROM*0..]->(row)
  WHERE all(e IN relationships(path) WHERE (type(e) = 'DERIVED_FROM' OR e.sole)
    AND (e.link IS NULL OR e.basis <> 'inferred' AND EXISTS { MATCH (:Load {id: e.link}) }))
  WITH row, min(length(path)) AS depth
  RETURN row, depth LIMIT coalesce(toInteger($limit), 9223372036854775807)
}
WITH row, min(depth) AS depth
MATCH (batch:Batch {id: row._batch})<-[:ADDED]-(version)<-[:HAS_VERSION]-(dataset)
WHERE row:Row
RETURN depth, dataset.namespace AS namespace, dataset.name AS dataset, version.number AS version,
       row._key AS key, batch.file AS file, row._line AS line, batch.job AS job,
       coalesce(row._run, batch.run) AS run, row._batch + ':' + row._position AS id, row
ORDER BY depth, namespace, dataset, version, line
