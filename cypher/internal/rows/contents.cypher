// What do these rows hold?
// Parameters: $handles
UNWIND $handles AS handle
MATCH (r) WHERE elementId(r) = handle
RETURN collect([handle, properties(r)])
