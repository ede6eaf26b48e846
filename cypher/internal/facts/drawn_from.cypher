// Which revisions were drawn from those of these statements that are gone?
// Parameters: $scripts
UNWIND $scripts AS script
MATCH (r:_Revision {script: script}) USING INDEX SEEK r:_Revision(script)
WHERE NOT EXISTS { MATCH (:_Statement {id: script}) }
RETURN [r.source, r.ingest]
