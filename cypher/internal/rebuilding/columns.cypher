// Which columns do these datasets have?
// Parameters: $ids
UNWIND $ids AS id
MATCH (d:Dataset {id: id})-[:HAS_COLUMN]->(c:Column) USING INDEX SEEK d:Dataset(id)
RETURN c.id
