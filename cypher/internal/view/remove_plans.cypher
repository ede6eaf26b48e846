// Remove these plans, with their steps, operations and fields.
// Parameters: $ids
UNWIND $ids AS id
MATCH (:Plan {id: id})-[:HAS_STEP|HAS_OPERATION|CONSUMES|PRODUCES*0..2]->(part)
WITH DISTINCT part
DETACH DELETE part
