// Into which batches do the rows and the row sets of this batch really point?
// Parameters: $batch
CALL () {
  MATCH (r:Row) USING INDEX SEEK r:Row(_batch, _key) WHERE r._batch = $batch AND r._key IS NOT NULL
  RETURN r AS near
  UNION ALL
  MATCH (s:RowSet {load: $batch}) RETURN s AS near
}
MATCH (near)-[:DERIVED_FROM|INFLUENCED_BY|ORIGINATES_FROM]->(far)
RETURN DISTINCT far._batch
