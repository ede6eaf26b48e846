// Remove these runs. Which versions did they read or write?
// Parameters: $keys
UNWIND $keys AS key
MATCH (r:Run {_key: key})
WITH r, [(r)-[:READ|WROTE]->(v) | v.id] AS versions
FOREACH (v IN [(r)-[:WROTE]->(v) WHERE v.number IS NULL | v] | REMOVE v._at)
DETACH DELETE r
WITH versions
UNWIND versions AS version
RETURN DISTINCT version
