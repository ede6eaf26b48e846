// Delete some gaps of a load that is not published. How many?
// Parameters: $load, $size
MATCH (g:Gap {load: $load})
WITH g LIMIT $size
DETACH DELETE g
RETURN count(*)
