// Delete some of what an import that was cut short put into an empty catalog. How much?
// Parameters: $labels, $size
MATCH (n) WHERE any(label IN labels(n) WHERE label IN $labels)
WITH n LIMIT $size
DETACH DELETE n
RETURN count(*)
