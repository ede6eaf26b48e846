// Delete some marks of generated rows, of link loads that are not published. How many?
// Parameters: $loads, $size
MATCH (g:_Generated) WHERE g.load IN $loads
WITH g LIMIT $size
DETACH DELETE g
RETURN count(*)
