// Note which batches these loads read, and whether they point at a row there.
// Parameters: $touches
UNWIND $touches AS touch
MATCH (l:Load {id: touch.load})
MATCH (b:Batch {id: touch.batch})
CREATE (l)-[:_TOUCHES {bound: touch.bound, attached: false}]->(b)
