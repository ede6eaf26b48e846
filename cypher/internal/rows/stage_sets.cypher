// Stage row sets. Which element ids do they have?
// Parameters: $sets
UNWIND $sets AS each
CREATE (s:RowSet) SET s = each
RETURN collect(elementId(s))
