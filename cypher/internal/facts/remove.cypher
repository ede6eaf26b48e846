// Remove an ingest's facts, and the statements that nobody else made. What were they about?
// Parameters: $ingest
CALL () { MATCH (r:_Revision {ingest: $ingest}) DELETE r }
MATCH (f:_Fact {ingest: $ingest})
WITH f, f.statement AS id
DELETE f
WITH DISTINCT id
MATCH (s:_Statement {id: id})
WITH s, s.subject AS subject, EXISTS {
  MATCH (f:_Fact) WHERE f.statement = s.id AND f.at IS NOT NULL AND f.run IS NOT NULL
} AS kept
FOREACH (unsaid IN CASE WHEN kept THEN [] ELSE [s] END | DETACH DELETE unsaid)
RETURN DISTINCT subject
