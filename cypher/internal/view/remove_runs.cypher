// Remove these runs. Which versions did they read or write, and which runs were part of them?
// Parameters: $keys
UNWIND $keys AS key
MATCH (r:Run {_key: key})
WITH key, r, [(r)-[:READ|WROTE]->(v) | v.id] AS versions,
     [(r)-[:WROTE]->(v) | [v._name, v._at]] AS written,
     [(r)<-[:PART_OF]-(child) | child._key] AS children
WITH collect([r, key, versions, written, children]) AS found
UNWIND found AS each
WITH each[0] AS r, each
FOREACH (v IN [(r)-[:WROTE]->(v) WHERE v.number IS NULL | v] | REMOVE v._at)
DETACH DELETE r
RETURN each[1] AS key, each[2] AS versions, each[3] AS written, each[4] AS children
