// How many rows of a dataset's batches, which `order` numbers, have the key of a later upsert?
// Parameters: $upserts, $order, $series
UNWIND $upserts AS upsert
MATCH (later:Row) USING INDEX SEEK later:Row(_batch, _key)
WHERE later._batch = upsert AND later._key IS NOT NULL
WITH later._key AS key, max($order[upsert]) AS floor
UNWIND $series AS series
CALL (series, key) {
  MATCH (r:Row {_batch: series, _key: key}) USING INDEX SEEK r:Row(_batch, _key) RETURN r
  UNION ALL
  MATCH (r:Row {_series: series, _key: key}) USING INDEX SEEK r:Row(_series, _key) RETURN r
}
WITH r WHERE $order[r._batch] < floor
RETURN count(r)
