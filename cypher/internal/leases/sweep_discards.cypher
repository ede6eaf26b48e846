// Delete some discards of a load that is not published. How many?
// Parameters: $load, $size
MATCH (d:Discard {load: $load})
WITH d LIMIT $size
DETACH DELETE d
RETURN count(*)
