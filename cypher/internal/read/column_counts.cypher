// How many columns does each of these datasets have?
// Parameters: $ids
UNWIND $ids AS id
MATCH (d:Dataset {id: id}) USING INDEX SEEK d:Dataset(id)
RETURN collect([id, COUNT { (d)-[:HAS_COLUMN]->() }])
