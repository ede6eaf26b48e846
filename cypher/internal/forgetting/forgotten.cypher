// Which rows of this batch are forgotten, less those that `upserts` superseded, and with what seal?
// Parameters: $batch, $upserts
MATCH (r:Row) USING INDEX SEEK r:Row(_batch, _key)
WHERE r._batch = $batch AND r._key IS NOT NULL AND r._forgotten
WITH r WHERE NOT EXISTS { UNWIND $upserts AS upsert MATCH (:Row {_batch: upsert, _key: r._key}) }
RETURN [r._position, r._key, elementId(r), r._seal] ORDER BY r._position
