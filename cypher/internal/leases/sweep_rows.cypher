// Delete some rows of a load that is not published. How many?
// Parameters: $load, $size
MATCH (r:Row) USING INDEX SEEK r:Row(_batch, _key) WHERE r._batch = $load AND r._key IS NOT NULL
WITH r LIMIT $size
DETACH DELETE r
RETURN count(*)
