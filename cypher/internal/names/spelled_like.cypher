// Which names have this canonical spelling?
// Parameters: $spelling
MATCH (n:Name {_spelling: $spelling})
RETURN n.namespace AS namespace, n.name AS name
