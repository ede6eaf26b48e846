// Which of these names does no statement and no alias hold? Part them from their other spellings.
// Parameters: $ids
UNWIND $ids AS id
MATCH (n:Name {id: id}) USING INDEX SEEK n:Name(id)
WHERE NOT EXISTS { (n)-[said:_ALIAS]-() WHERE said.why IN ['given', 'symlink'] }
  AND NOT EXISTS { (n)<-[said:_ALIAS]-() WHERE said.why = 'mapping' }
  AND NOT EXISTS { MATCH (:_Statement {subject: id}) }
WITH n, n._spelling AS spelling, [(n)-[:_ALIAS]-(other) | [n.id, other.id]] AS pairs
WITH collect([n, spelling, pairs]) AS found
UNWIND found AS each
WITH each[0] AS n, each[1] AS spelling, each[2] AS pairs
REMOVE n._spelling
FOREACH (said IN [(n)-[e:_ALIAS]-() | e] | DELETE said)
RETURN n.id AS id, spelling, reduce(ids = [], pair IN pairs | ids + pair) AS joined
