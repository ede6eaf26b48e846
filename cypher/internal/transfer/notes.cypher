// Which gaps, discards and marks of generated rows did these loads make, and on which rows?
// Parameters: $loads
UNWIND $loads AS load
CALL (load) {
  MATCH (n:Gap {load: load}) RETURN n
  UNION ALL
  MATCH (n:Discard {load: load}) RETURN n
  UNION ALL
  MATCH (n:_Generated {load: load}) RETURN n
}
RETURN {
  label: head(labels(n)), properties: properties(n),
  rows: [(r)-[:HAS_GAP|HAS_DISCARD|_IS]->(n) | [r._batch, r._position]]
}
