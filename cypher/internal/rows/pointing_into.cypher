// Which loads point at rows of this batch? Latest first.
// Parameters: $load
MATCH (b:Batch {id: $load})<-[:_TOUCHES {bound: true}]-(l) USING INDEX SEEK b:Batch(id)
WITH DISTINCT l
RETURN properties(l) ORDER BY l.ingest DESC
