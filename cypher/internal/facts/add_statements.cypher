// Store new statements.
// Parameters: $statements
UNWIND $statements AS statement
CREATE (s:_Statement) SET s = statement
