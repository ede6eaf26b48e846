// Which names have these ids?
// Parameters: $ids
UNWIND $ids AS id
MATCH (n:Name {id: id})
RETURN n.namespace AS namespace, n.name AS name
