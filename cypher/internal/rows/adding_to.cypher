// Which appends and upserts under these names came after this ingest? Latest first.
// Parameters: $names, $ingest
UNWIND $names AS name
MATCH (b:Batch) USING INDEX SEEK b:Batch(_name, ingest)
WHERE b._name = name AND b.ingest > $ingest AND b.mode <> 'replace'
RETURN properties(b) ORDER BY b.ingest DESC
