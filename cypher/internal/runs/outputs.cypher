// Under which names, and when, had these runs written by then, and which runs are they part of?
// Parameters: $keys, $at
UNWIND $keys AS key
MATCH (r:Run {_key: key})<-[:HAS_RUN]-(j:Job) USING INDEX SEEK r:Run(_key)
RETURN key, r.id AS id, j.id AS job,
       [(r)-[:WROTE]->(v:Version) WHERE v._at <= $at | [v._name, v._at]] AS outputs,
       COLLECT { MATCH (r)-[:PART_OF*1..]->(whole) RETURN DISTINCT whole._key } AS wholes
