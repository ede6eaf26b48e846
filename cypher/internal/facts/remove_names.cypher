// Forget these names.
// Parameters: $ids
UNWIND $ids AS id
MATCH (n:Name {id: id})
SET n = {} DETACH DELETE n
