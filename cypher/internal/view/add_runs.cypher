// Add (:Job)-[:HAS_RUN]->(:Run)-[:READ|WROTE]->(:Version)<-[:HAS_VERSION]-(:Dataset).
// Each read and write is [name, version, properties, dataset].
// Parameters: $runs
UNWIND $runs AS run
MATCH (j:Job {id: run.job})
CREATE (j)-[:HAS_RUN]->(r:Run) SET r = run.properties
WITH r, run
CALL (r, run) { MATCH (p:Plan {id: run.plan}) CREATE (r)-[:EXECUTED {times: run.times}]->(p) }
CALL (r, run) {
  UNWIND run.writes AS write
  MATCH (d:Dataset {id: write[3]})
  MERGE (v:Version {id: write[1]})
  ON CREATE SET v._name = write[0]
  SET v._at = coalesce(v._at, run.written)
  MERGE (v)<-[:HAS_VERSION]-(d)
  CREATE (r)-[e:WROTE]->(v) SET e = write[2]
}
UNWIND run.reads AS read
MATCH (d:Dataset {id: read[3]})
MERGE (v:Version {id: read[1]})
ON CREATE SET v._name = read[0]
MERGE (v)<-[:HAS_VERSION]-(d)
CREATE (r)-[e:READ]->(v) SET e = read[2]
