// Of which rows in earlier versions are these the very same?
// Parameters: $handles
UNWIND $handles AS handle
MATCH (r) WHERE elementId(r) = handle
MATCH (r)-[:DERIVED_FROM|_SAME {copy: true}]->(first)
RETURN DISTINCT elementId(first)
