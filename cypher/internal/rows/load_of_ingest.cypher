// Which load did this ingest publish?
// Parameters: $ingest
MATCH (l:Load {ingest: $ingest}) RETURN properties(l)
