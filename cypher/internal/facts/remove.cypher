// Remove an ingest's facts. Which statements did they make?
// Parameters: $ingest
CALL () { MATCH (r:_Revision {ingest: $ingest}) DELETE r }
MATCH (f:_Fact {ingest: $ingest})
WITH f, [f.statement, f.content] AS key
DELETE f
RETURN DISTINCT key
