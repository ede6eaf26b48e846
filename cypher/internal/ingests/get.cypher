// What is known of this ingest?
// Parameters: $ingest
MATCH (i:_Ingest {id: $ingest}) RETURN properties(i)
