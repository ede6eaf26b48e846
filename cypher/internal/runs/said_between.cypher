// When was each statement of these names' schemas and lineage first and last made, in this span?
// Parameters: $subjects, $after, $until
UNWIND $subjects AS subject
MATCH (s:_Statement {subject: subject}) USING INDEX SEEK s:_Statement(subject)
WHERE s.source IS NULL AND s.kind IN ['dataset', 'write']
WITH s.id AS id
CALL (id) {
  MATCH (f:_Fact) USING INDEX SEEK f:_Fact(statement, at, run)
  WHERE f.statement = id AND $after < f.at <= $until AND f.run IS NOT NULL
  RETURN f AS first ORDER BY f.statement, f.at, f.run LIMIT 1
}
CALL (id) {
  MATCH (f:_Fact) USING INDEX SEEK f:_Fact(statement, at, run)
  WHERE f.statement = id AND $after < f.at <= $until AND f.run IS NOT NULL
  RETURN f AS last ORDER BY f.statement DESC, f.at DESC, f.run DESC LIMIT 1
}
RETURN DISTINCT first.at AS first, last.at AS last
