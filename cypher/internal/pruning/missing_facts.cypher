// Is one of these facts gone? Each is [statement, time, run].
// Parameters: $facts
UNWIND $facts AS fact
WITH fact WHERE NOT EXISTS {
  MATCH (f:_Fact {statement: fact[0], at: fact[1], run: fact[2]})
  USING INDEX SEEK f:_Fact(statement, at, run)
}
RETURN fact LIMIT 1
