// What did these revisions speak of?
// Parameters: $revisions
UNWIND $revisions AS revision
MATCH (r:_Revision {source: revision.source}) USING INDEX SEEK r:_Revision(source)
WHERE r.ingest = revision.ingest
UNWIND r.subjects AS subject
RETURN DISTINCT subject
