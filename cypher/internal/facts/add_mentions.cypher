// Add (:_Statement)-[:_MENTIONS]->(:Name), for each pair of ids.
// Parameters: $mentions
UNWIND $mentions AS mention
MATCH (s:_Statement {id: mention[0]})
MATCH (n:Name {id: mention[1]})
MERGE (s)-[:_MENTIONS]->(n)
