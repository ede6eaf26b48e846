// Which batches point into this one, by their own pointers or through links?
// Parameters: $batch, $at
MATCH (:Batch {id: $batch})<-[:_TOUCHES {attached: false}]-(load) WHERE load._at <= $at
UNWIND CASE load.kind WHEN 'link' THEN [(load)-[:_TOUCHES {attached: true}]->(b) | b] ELSE [load] END AS b
RETURN DISTINCT properties(b)
