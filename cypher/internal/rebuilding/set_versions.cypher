// Store these versions, each once, with just these properties, its dataset and its batch.
// Parameters: $versions
UNWIND $versions AS version
MERGE (v:Version {id: version.properties.id})
SET v = version.properties
WITH version, v ORDER BY COUNT { (v)--() } DESC
WITH version, collect(v) AS copies
FOREACH (copy IN tail(copies) | SET copy = {} DETACH DELETE copy)
WITH version, head(copies) AS v
CALL (v) { MATCH (v)-[e:HAS_VERSION|ADDED]-() DELETE e }
CALL (v, version) { MATCH (d:Dataset {id: version.dataset}) CREATE (d)-[:HAS_VERSION]->(v) }
MATCH (b:Batch {id: version.properties.id})
CREATE (v)-[:ADDED]->(b)
