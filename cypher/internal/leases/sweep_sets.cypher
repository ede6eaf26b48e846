// Delete some row sets of a load that is not published. How many?
// Parameters: $load, $size
MATCH (s:RowSet {load: $load})
WITH s LIMIT $size
DETACH DELETE s
RETURN count(*)
