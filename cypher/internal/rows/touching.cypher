// Which batches point into this one, by their own pointers or through links?
// Parameters: $batch, $at
MATCH (own:Batch {id: $batch})<-[:_TOUCHES {attached: false}]-(load) USING INDEX SEEK own:Batch(id)
WHERE load._at <= $at
UNWIND CASE load.kind WHEN 'link' THEN [(load)-[:_TOUCHES {attached: true}]->(b) | b] ELSE [load] END AS b
RETURN DISTINCT properties(b)
