// Record a new content of each of these sources.
// Parameters: $revisions, $at, $ingest
UNWIND $revisions AS revision
CREATE (r:_Revision {at: $at, ingest: $ingest}) SET r += revision
