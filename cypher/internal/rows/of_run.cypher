// Which loads belong to this run?
// Parameters: $key, $at, $job, $run
MATCH (r:Run {_key: $key})-[:WROTE]->()-[:ADDED]->(l) USING INDEX SEEK r:Run(_key)
WHERE l._at <= $at
RETURN properties(l) AS load
UNION
MATCH (l:Load) WHERE l._job = $job AND l.ingest > 0 AND l.run = $run AND l._at <= $at
RETURN properties(l) AS load
