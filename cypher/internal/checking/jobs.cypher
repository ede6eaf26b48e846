// What is stored of these jobs?
// Parameters: $ids
UNWIND $ids AS id
MATCH (j:Job {id: id})
RETURN id, [['node', properties(j)]] + COLLECT {
  MATCH (j)-[e:ACCESSES|USES|HAS_PLAN]->(far)
  RETURN [type(e), CASE WHEN far:Dataset|Column|Plan THEN far.id END, properties(e)]
} AS items
