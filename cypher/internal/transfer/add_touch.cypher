// Note which batches these loads read, point into, or say something of.
// Parameters: $items
UNWIND $items AS item
MATCH (l:Load {id: item.load})
MATCH (b:Batch {id: item.batch})
CREATE (l)-[:_TOUCHES {bound: item.bound, attached: item.attached}]->(b)
