// Delete some rows of loads that are not published. How many?
// Parameters: $loads, $size
MATCH (r:Row) USING INDEX SEEK r:Row(_batch, _key) WHERE r._batch IN $loads AND r._key IS NOT NULL
WITH r LIMIT $size
DETACH DELETE r
RETURN count(*)
