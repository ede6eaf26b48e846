// Which loads point at rows of this batch? Latest first.
// Parameters: $load
MATCH (:Batch {id: $load})<-[:_TOUCHES {bound: true}]-(l)
WITH DISTINCT l
RETURN properties(l) ORDER BY l.ingest DESC
