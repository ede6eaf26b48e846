// Into which datasets have rows ever been loaded?
// Parameters: none
MATCH (b:Batch)
WITH DISTINCT b._name AS id
MATCH (n:Name {id: id})
RETURN DISTINCT n._dataset
