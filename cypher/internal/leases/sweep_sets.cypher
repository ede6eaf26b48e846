// Delete some row sets of loads that are not published. How many?
// Parameters: $loads, $size
MATCH (s:RowSet) WHERE s.load IN $loads
WITH s LIMIT $size
DETACH DELETE s
RETURN count(*)
