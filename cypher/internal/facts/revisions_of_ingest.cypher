// Which sources did this ingest revise?
// Parameters: $ingest
MATCH (r:_Revision {ingest: $ingest}) RETURN r.source
