// What do these rows hold? Row sets are left out.
// Parameters: $handles
UNWIND $handles AS handle
MATCH (r) WHERE elementId(r) = handle AND r:Row
RETURN [handle, properties(r)]
