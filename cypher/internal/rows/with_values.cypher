// Which rows of these batches pass their tests, and are not superseded by their upserts?
// A test is [property, text, the same as a number or boolean]. Empty text matches no value.
// Parameters: $batches, $limit
UNWIND $batches AS batch
MATCH (r:Row) USING INDEX SEEK r:Row(_batch, _key)
WHERE r._batch = batch.id AND r._key IS NOT NULL
  AND all(test IN batch.tests WHERE coalesce(r[test[0]], CASE WHEN r._forgotten IS NULL THEN '' END) IN test[1..])
WITH r, batch WHERE NOT EXISTS {
  UNWIND batch.upserts AS upsert MATCH (:Row {_batch: upsert, _key: r._key})
}
WITH r ORDER BY r._batch, r._position LIMIT $limit
RETURN [r._batch, r._position, r._key, elementId(r)]
