// Delete some gaps of loads that are not published. How many?
// Parameters: $loads, $size
MATCH (g:Gap) WHERE g.load IN $loads
WITH g LIMIT $size
DETACH DELETE g
RETURN count(*)
