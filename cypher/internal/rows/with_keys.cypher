// Which rows of these batches, or added to these series, have these keys?
// Parameters: $heads, $keys, $series
CALL () {
  UNWIND $heads AS batch
  UNWIND $keys AS key
  MATCH (r:Row {_batch: batch, _key: key}) USING INDEX SEEK r:Row(_batch, _key)
  RETURN [batch, r._position, key, elementId(r)] AS row
  UNION ALL
  UNWIND $series AS series
  UNWIND $keys AS key
  MATCH (r:Row {_series: series, _key: key}) USING INDEX SEEK r:Row(_series, _key)
  RETURN [r._batch, r._position, key, elementId(r)] AS row
}
RETURN collect(row)
