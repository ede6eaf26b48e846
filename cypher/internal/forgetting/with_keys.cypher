// Which rows of these batches have these keys, superseded or not?
// Parameters: $batches, $keys
UNWIND $batches AS batch
UNWIND $keys AS key
MATCH (r:Row {_batch: batch, _key: key}) USING INDEX SEEK r:Row(_batch, _key)
RETURN [elementId(r), properties(r)]
