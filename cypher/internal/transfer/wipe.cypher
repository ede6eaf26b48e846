// Delete some of what an import that was cut short put into an empty catalog. How much?
// Parameters: $size
MATCH (n) WHERE NOT n:Catalog AND NOT n:_Lease
WITH n LIMIT $size
DETACH DELETE n
RETURN count(*)
