// Which of these batches have a row that is the same as one of an earlier version?
// Parameters: $batches
UNWIND $batches AS batch
WITH batch WHERE EXISTS {
  MATCH (r:Row) USING INDEX SEEK r:Row(_batch, _key)
  WHERE r._batch = batch AND r._key IS NOT NULL AND EXISTS { (r)-[:_SAME|DERIVED_FROM {copy: true}]->() }
  RETURN r
}
RETURN batch
