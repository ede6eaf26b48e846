// Which columns do these datasets have?
// Parameters: $ids
UNWIND $ids AS id
MATCH (d:Dataset {id: id}) USING INDEX SEEK d:Dataset(id)
RETURN [(d)-[:HAS_COLUMN]->(c) | properties(c)]
