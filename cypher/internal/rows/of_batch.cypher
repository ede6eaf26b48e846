// Which rows does this batch have, staged or published?
// Parameters: $batch
MATCH (r:Row) USING INDEX SEEK r:Row(_batch, _key)
WHERE r._batch = $batch AND r._key IS NOT NULL
RETURN collect([r._position, r._key, elementId(r)])
