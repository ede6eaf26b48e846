// Make these batches the rows of their versions.
// Parameters: $batches
UNWIND $batches AS id
MATCH (b:Batch {id: id})
MATCH (v:Version {id: id})
SET v.number = b.version
CREATE (v)-[:ADDED]->(b)
