// Remove those of these columns that no schema lists and nothing refers to.
// Parameters: $columns
UNWIND $columns AS id
MATCH (c:Column {id: id})
WHERE c.position IS NULL AND NOT EXISTS { (c)<-[:DERIVED_FROM|INFLUENCED_BY|USES]-() }
SET c = {} DETACH DELETE c
