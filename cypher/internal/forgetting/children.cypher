// What takes values from these rows or row sets, and is it a set?
// Parameters: $handles
UNWIND $handles AS handle
MATCH (r) WHERE elementId(r) = handle
MATCH (r)<-[:DERIVED_FROM|ORIGINATES_FROM|_SAME]-(child)
WITH DISTINCT child
RETURN [elementId(child), child:RowSet]
