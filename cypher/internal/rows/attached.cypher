// Which links give parents to rows of these batches, and which discards drop rows of them?
// Parameters: $batches, $at
UNWIND $batches AS id
MATCH (:Batch {id: id})<-[:_TOUCHES {attached: true}]-(l) WHERE l._at <= $at
RETURN DISTINCT id AS batch, properties(l) AS load
