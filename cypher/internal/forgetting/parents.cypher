// Which rows do these come from, and is that the only one, leaving dimensions aside?
// Parameters: $handles
UNWIND $handles AS handle
MATCH (r) WHERE elementId(r) = handle
WITH handle, r, COUNT { (r)-[e:DERIVED_FROM]->() WHERE e.lookup IS NULL } AS parents
MATCH (r)-[e:DERIVED_FROM|ORIGINATES_FROM]->(parent:Row)
RETURN [handle, elementId(parent), parents <= 1 AND e.lookup IS NULL]
