// Store new statements: (:_Statement)-[:_MENTIONS]->(:Name)
// Parameters: $statements
UNWIND $statements AS statement
CREATE (s:_Statement) SET s = statement.properties
WITH s, statement
UNWIND statement.mentions AS id
MATCH (n:Name {id: id})
CREATE (s)-[:_MENTIONS]->(n)
