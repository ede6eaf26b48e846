// Store these names, each once and with just these properties.
// Parameters: $names
UNWIND $names AS name
MERGE (n:Name {id: name.id})
SET n = name
WITH name, n ORDER BY COUNT { (n)-[:_ALIAS|_MENTIONS]-() } DESC
WITH name, collect(n) AS copies
FOREACH (copy IN tail(copies) | SET copy = {} DETACH DELETE copy)
