// Which are the first sources of this row?
// It leaves out the row links that `repair` inferred.
// Parameters:
//   $dataset            the name of the dataset, or an alias
//   $key                the key of the row; a composite one is a JSON array of texts
//   $namespace = null   its namespace, or null for any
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
  WHERE all(e IN relationships(path) WHERE (e.link IS NULL OR e.basis <> 'inferred' AND EXISTS { MATCH (:Load {id: e.link}) }))
  WITH row, min(length(path)) AS depth
  RETURN row, depth
}
WITH row, min(depth) AS depth
WHERE NOT EXISTS {
  MATCH (row)-[e:DERIVED_FROM|ORIGINATES_FROM]->(next)
  WHERE next <> row AND (e.link IS NULL OR e.basis <> 'inferred' AND EXISTS { MATCH (:Load {id: e.link}) })
}
MATCH (batch:Batch {id: row._batch})<-[:ADDED]-(version)<-[:HAS_VERSION]-(dataset)
WHERE row:Row
RETURN depth, dataset.namespace AS namespace, dataset.name AS dataset, version.number AS version,
       row._key AS key, batch.file AS file, row._line AS line, batch.job AS job,
       coalesce(row._run, batch.run) AS run, row._generated IS NOT NULL
         OR EXISTS { MATCH (row)-[:_IS]->(g) MATCH (:Load {id: g.load}) } AS generated,
       row._batch + ':' + row._position AS id, row
ORDER BY depth, namespace, dataset, version, line
