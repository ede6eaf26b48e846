// Store new statements, each [id, body, lane]. A lane is a _Statement with no body of its own.
// Parameters: $statements
UNWIND $statements AS statement
CREATE (:_Body {id: statement[0], body: statement[1]})
MERGE (s:_Statement {id: statement[2].id})
ON CREATE SET s = statement[2]
