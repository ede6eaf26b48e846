// Remove these plans, with their operations and fields.
// Parameters: $ids
UNWIND $ids AS id
MATCH (:Plan {id: id})-[:HAS_OPERATION|CONSUMES|PRODUCES*0..2]->(part)
WITH DISTINCT part
DETACH DELETE part
