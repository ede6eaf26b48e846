// What do the rows of these batches hold?
// Parameters: $loads
UNWIND $loads AS load
MATCH (r:Row) USING INDEX SEEK r:Row(_batch, _position)
WHERE r._batch = load AND r._position IS NOT NULL
RETURN properties(r)
