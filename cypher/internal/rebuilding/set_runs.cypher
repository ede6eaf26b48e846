// Store these runs, each once, with just these properties and relationships. Each of `versions`
// is [id, name, time], and each of `reads` and `writes` is [version, properties].
// Parameters: $runs
UNWIND $runs AS run
MERGE (r:Run {_key: run.properties._key})
SET r = run.properties
WITH run, r ORDER BY COUNT { (r)--() } DESC
WITH run, collect(r) AS copies
FOREACH (copy IN tail(copies) | SET copy = {} DETACH DELETE copy)
WITH run, head(copies) AS r
CALL (r) { MATCH (r)-[e:READ|WROTE|EXECUTED|PART_OF]->() DELETE e }
CALL (r) { MATCH (r)<-[e:HAS_RUN]-() DELETE e }
CALL (r, run) { MATCH (j:Job {id: run.job}) CREATE (j)-[:HAS_RUN]->(r) }
CALL (r, run) { MATCH (p:Plan {id: run.plan}) CREATE (r)-[:EXECUTED {times: run.times}]->(p) }
CALL (r, run) { MATCH (parent:Run {_key: run.parent}) CREATE (r)-[:PART_OF]->(parent) }
FOREACH (version IN run.versions |
  MERGE (v:Version {id: version[0]}) ON CREATE SET v._name = version[1], v._at = version[2]
)
WITH r, run
CALL (r, run) {
  UNWIND run.writes AS write
  MATCH (v:Version {id: write[0]})
  CREATE (r)-[e:WROTE]->(v) SET e = write[1]
}
UNWIND run.reads AS read
MATCH (v:Version {id: read[0]})
CREATE (r)-[e:READ]->(v) SET e = read[1]
