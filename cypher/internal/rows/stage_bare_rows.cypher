// Stage rows, whose edges come later. Which element ids do they have?
// Parameters: $rows
UNWIND $rows AS row
CREATE (r:Row) SET r = row
RETURN collect(elementId(r))
