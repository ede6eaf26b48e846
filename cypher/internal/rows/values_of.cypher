// What do the rows of this batch hold in these properties, less the rows that `upserts` superseded?
// Parameters: $batch, $upserts, $properties
MATCH (r:Row) USING INDEX SEEK r:Row(_batch, _key)
WHERE r._batch = $batch AND r._key IS NOT NULL
WITH r WHERE NOT EXISTS { UNWIND $upserts AS upsert MATCH (:Row {_batch: upsert, _key: r._key}) }
RETURN [r._position, r._key, elementId(r), [name IN $properties | r[name]]]
