// Give the versions that were written under these names to the datasets that they now stand for.
// Parameters: $names
UNWIND $names AS id
MATCH (n:Name {id: id})
MATCH (d:Dataset {id: n._dataset}) USING INDEX SEEK d:Dataset(id)
MATCH (v:Version {_name: id})
CALL (v) { MATCH (v)<-[old:HAS_VERSION]-() DELETE old }
CREATE (d)-[:HAS_VERSION]->(v)
