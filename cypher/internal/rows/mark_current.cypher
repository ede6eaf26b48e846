// Make these the dataset's current batches.
// Parameters: $dataset, $batches
MATCH (d:Dataset {id: $dataset})
CALL (d) { MATCH (d)-[old:CURRENT]->(b) WHERE NOT b.id IN $batches DELETE old }
UNWIND $batches AS id
MATCH (b:Batch {id: id}) WHERE NOT EXISTS { (b)<-[:CURRENT]-(owner) WHERE owner = d }
CREATE (d)-[:CURRENT]->(b)
