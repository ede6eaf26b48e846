// Which published loads come next?
// Parameters: $after, $size
MATCH (n:Load) WHERE n.id > $after
RETURN DISTINCT n.id AS id ORDER BY id LIMIT $size
