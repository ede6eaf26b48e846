// Add (:Job)-[:HAS_RUN]->(:Run)-[:READ|WROTE]->(:Version)<-[:HAS_VERSION]-(:Dataset).
// Parameters: $runs
UNWIND $runs AS run
MATCH (j:Job {id: run.job})
CREATE (j)-[:HAS_RUN]->(r:Run) SET r = run.properties
WITH r, run
CALL (r, run) { MATCH (p:Plan {id: run.plan}) CREATE (r)-[:EXECUTED {times: run.times}]->(p) }
UNWIND run.versions AS version
MATCH (n:Name {id: version[0]})
MATCH (d:Dataset {id: n._dataset})
MERGE (v:Version {id: version[1]})
ON CREATE SET v._name = n.id
MERGE (d)-[:HAS_VERSION]->(v)
FOREACH (wrote IN CASE WHEN version[2] THEN [1] ELSE [] END |
  CREATE (r)-[:WROTE]->(v) SET v._at = coalesce(v._at, run.ended)
)
FOREACH (read IN CASE WHEN version[2] THEN [] ELSE [1] END | CREATE (r)-[:READ]->(v))
