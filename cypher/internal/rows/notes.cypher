// Which of these rows were generated, have gaps or were discarded, according to any load?
// Parameters: $handles
UNWIND $handles AS handle
MATCH (r) WHERE elementId(r) = handle
  AND (r._generated OR EXISTS { (r)-[:_IS|HAS_GAP|HAS_DISCARD]->() })
RETURN collect([
  handle, r._generated, [(r)-[:_IS]->(n) | properties(n)],
  [(r)-[:HAS_GAP]->(n) | properties(n)], [(r)-[:HAS_DISCARD]->(n) | properties(n)]
])
