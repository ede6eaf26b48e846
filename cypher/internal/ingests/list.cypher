// Which are the latest ingests?
// Parameters: $limit
MATCH (i:_Ingest) WHERE i.id IS NOT NULL
RETURN properties(i) ORDER BY i.id DESC LIMIT $limit
