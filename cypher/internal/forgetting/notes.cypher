// Which gaps and discards do these rows have, and is each a gap?
// Parameters: $handles
UNWIND $handles AS handle
MATCH (r) WHERE elementId(r) = handle
MATCH (r)-[:HAS_GAP|HAS_DISCARD]->(note)
WITH DISTINCT note
RETURN [elementId(note), properties(note), note:Gap]
