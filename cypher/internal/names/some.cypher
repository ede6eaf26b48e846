// Which names do current datasets have?
// Parameters: $limit
MATCH (n:Name)-[:NAMES]->(:Dataset)
RETURN n.namespace AS namespace, n.name AS name LIMIT $limit
