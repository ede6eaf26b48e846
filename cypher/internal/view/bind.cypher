// Add (:Run)-[:READ]->(:Version). Each read is [run, version, properties].
// First make sure of the versions that no run wrote, each [name, version, dataset].
// Parameters: $unseen, $reads
CALL () {
  UNWIND $unseen AS unseen
  MATCH (d:Dataset {id: unseen[2]})
  MERGE (v:Version {id: unseen[1]})
  ON CREATE SET v._name = unseen[0]
  MERGE (v)<-[:HAS_VERSION]-(d)
}
UNWIND $reads AS read
MATCH (r:Run {_key: read[0]})
MATCH (v:Version {id: read[1]})
CREATE (r)-[e:READ]->(v) SET e = read[2]
