// Which columns do these datasets have?
// Parameters: $ids
UNWIND $ids AS id
MATCH (:Dataset {id: id})-[:HAS_COLUMN]->(c:Column)
RETURN c.id
