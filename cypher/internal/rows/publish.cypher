// Publish a load. A batch becomes the rows of its version.
// (:Load)-[:_TOUCHES]->(:Batch) is `bound` if it points at a row there, and `attached` if it
// says something of that batch's rows.
// Parameters: $load, $touched
CREATE (l:Load) SET l = $load
WITH l
CALL (l) {
  UNWIND $touched AS touch
  MATCH (b:Batch {id: touch.batch})
  CREATE (l)-[:_TOUCHES {bound: touch.bound, attached: touch.attached}]->(b)
}
MATCH (v:Version {id: l.id}) WHERE l.kind = 'rows'
SET l:Batch, v.number = l.version
CREATE (v)-[:ADDED]->(l)
