// Remove these plans, with their steps, operations and fields.
// Parameters: $ids
UNWIND $ids AS id
MATCH (:Plan {id: id})-[:HAS_STEP|HAS_OPERATION|_HAS_FIELD*0..1]->(part)
WITH DISTINCT part
DETACH DELETE part
