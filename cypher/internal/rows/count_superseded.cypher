// How many rows of this batch have a key that one of these upserts has too?
// Parameters: $upserts, $batch
UNWIND $upserts AS upsert
MATCH (later:Row) USING INDEX SEEK later:Row(_batch, _key)
WHERE later._batch = upsert AND later._key IS NOT NULL
WITH DISTINCT later._key AS key
MATCH (r:Row {_batch: $batch, _key: key}) USING INDEX SEEK r:Row(_batch, _key)
RETURN count(r)
