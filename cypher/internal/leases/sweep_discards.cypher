// Delete some discards of loads that are not published. How many?
// Parameters: $loads, $size
MATCH (d:Discard) WHERE d.load IN $loads
WITH d LIMIT $size
DETACH DELETE d
RETURN count(*)
