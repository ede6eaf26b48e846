// Remove these nodes, by element id.
// Parameters: $handles
UNWIND $handles AS handle
MATCH (n) WHERE elementId(n) = handle
DETACH DELETE n
