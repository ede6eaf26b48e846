// Which contents have these sources had, and when?
// Parameters: $sources
UNWIND $sources AS source
MATCH (r:_Revision {source: source})
RETURN source, r.at AS at, r.content AS content, r.ingest AS ingest, r.since AS since
