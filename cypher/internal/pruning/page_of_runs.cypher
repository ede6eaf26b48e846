// Which are the next runs, what are they part of, and which versions did they read and write?
// Parameters: $after, $limit
MATCH (r:Run) USING INDEX SEEK r:Run(_key) WHERE r._key > $after
WITH r ORDER BY r._key LIMIT $limit
RETURN r._key AS id, [(r)<-[:HAS_RUN]-(j) | j.id][0] AS job, r.state AS state, r.ended AS ended,
       [(r)-[:PART_OF]->(p) | p._key][0] AS parent,
       [(r)-[:READ]->(v) | [v._name, v.id]] AS reads, [(r)-[:WROTE]->(v) | [v._name, v.id]] AS writes
ORDER BY id
