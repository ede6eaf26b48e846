// Stage one gap that all of these rows have, by element id.
// Parameters: $gap, $rows
CREATE (g:Gap) SET g = $gap
WITH g
UNWIND $rows AS handle
MATCH (r) WHERE elementId(r) = handle
CREATE (r)-[:HAS_GAP]->(g)
