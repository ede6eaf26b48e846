// By which hash is each row of this batch known, less the rows that `upserts` superseded?
// Parameters: $batch, $upserts
MATCH (r:Row) USING INDEX SEEK r:Row(_batch, _key)
WHERE r._batch = $batch AND r._key IS NOT NULL
WITH r WHERE $upserts = []
  OR NOT EXISTS { UNWIND $upserts AS upsert MATCH (:Row {_batch: upsert, _key: r._key}) }
RETURN [r._position, r._key, elementId(r), r._hash, r._forgotten]
