// Remove the revisions that were drawn from those of these statements that are gone.
// Which statements did they make?
// Parameters: $scripts
UNWIND $scripts AS script
MATCH (r:_Revision {script: script}) WHERE NOT EXISTS { MATCH (:_Statement {id: script}) }
WITH r, r.source AS source, r.ingest AS ingest, r.subjects AS subjects
DELETE r
WITH source, ingest, subjects
UNWIND subjects AS subject
MATCH (s:_Statement {subject: subject}) WHERE s.source = source
WITH source, ingest, s.id AS id
MATCH (f:_Fact) USING INDEX SEEK f:_Fact(statement, at, run)
WHERE f.statement = id AND f.at IS NOT NULL AND f.run IS NOT NULL AND f.ingest = ingest
DELETE f
RETURN source, collect([id, null]) AS keys
