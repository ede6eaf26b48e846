// Which datasets come first by name? It reads the names of all, and no more of them.
// Parameters: $namespace, $limit
MATCH (d:Dataset) WHERE $namespace IS NULL OR d.namespace = $namespace
RETURN d.id ORDER BY d.namespace, d.name LIMIT $limit
