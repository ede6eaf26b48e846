// Which links give parents to rows of these batches, and which discards drop rows of them?
// Parameters: $batches, $at
UNWIND $batches AS id
MATCH (b:Batch {id: id})<-[:_TOUCHES {attached: true}]-(l) USING INDEX SEEK b:Batch(id)
WHERE l._at <= $at
RETURN DISTINCT id AS batch, properties(l) AS load
