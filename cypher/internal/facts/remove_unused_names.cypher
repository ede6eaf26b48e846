// Forget those of these names that no statement and no alias holds.
// Parameters: $ids
UNWIND $ids AS id
MATCH (n:Name {id: id})
WHERE NOT EXISTS { (n)--() } AND NOT EXISTS { MATCH (:_Statement {subject: id}) }
DELETE n
