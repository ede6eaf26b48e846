// Remove these revisions, each [source, ingest], with their facts. Which statements did they make?
// Parameters: $revisions
UNWIND $revisions AS revision
WITH revision[0] AS source, revision[1] AS ingest
MATCH (r:_Revision {source: source}) USING INDEX SEEK r:_Revision(source) WHERE r.ingest = ingest
WITH r, source, ingest, r.subjects AS subjects
DELETE r
WITH source, ingest, subjects
UNWIND subjects AS subject
MATCH (s:_Statement {subject: subject}) WHERE s.source = source
WITH DISTINCT ingest, s.id AS id
MATCH (f:_Fact) USING INDEX SEEK f:_Fact(statement, at, run)
WHERE f.statement = id AND f.at IS NOT NULL AND f.run IS NOT NULL AND f.ingest = ingest
DELETE f
RETURN DISTINCT [id, null]
