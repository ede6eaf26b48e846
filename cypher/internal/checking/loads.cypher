// What is stored of these loads, and how many rows have they?
// Parameters: $ids
UNWIND $ids AS id
MATCH (l:Load {id: id})
CALL (id) {
  MATCH (r:Row) USING INDEX SEEK r:Row(_batch, _position)
  WHERE r._batch = id AND r._position IS NOT NULL
  RETURN count(*) AS rows
}
RETURN id, l.kind AS kind, l.rows AS said, rows, l:Batch AS batch,
       EXISTS { MATCH (i:_Ingest {id: l.ingest}) WHERE i.undone IS NULL } AS ingested
