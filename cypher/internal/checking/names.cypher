// What is stored of these names?
// Parameters: $ids
UNWIND $ids AS id
MATCH (n:Name {id: id})
RETURN id, [['node', properties(n)]] AS items
