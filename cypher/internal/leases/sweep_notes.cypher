// Delete some marks of generated rows, of a link load that is not published. How many?
// Parameters: $load, $size
MATCH (g:_Generated {load: $load})
WITH g LIMIT $size
DETACH DELETE g
RETURN count(*)
