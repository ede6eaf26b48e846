// Give each of these nodes, by element id, just these properties.
// Parameters: $nodes
UNWIND $nodes AS each
MATCH (n) WHERE elementId(n) = each[0]
SET n = each[1]
