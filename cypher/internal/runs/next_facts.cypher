// When, and by which run, were these statements or lanes next made?
// Parameters: $statements, $since, $at, $limit
UNWIND $statements AS id
CALL (id) {
  MATCH (f:_Fact) USING INDEX SEEK f:_Fact(statement, at, run)
  WHERE f.statement = id AND $since <= f.at <= $at AND f.run IS NOT NULL
  RETURN f ORDER BY f.statement, f.at, f.run LIMIT $limit
}
RETURN f.at AS at, f.run AS run ORDER BY at, run LIMIT $limit
