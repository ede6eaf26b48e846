// When was each statement of these names' schemas and lineage first and last made, in this span?
// With $turns, when did each lane last hold other words than its latest?
// Parameters: $subjects, $after, $until, $turns
UNWIND $subjects AS subject
MATCH (s:_Statement {subject: subject}) USING INDEX SEEK s:_Statement(subject)
WHERE s.source IS NULL AND s.kind IN ['dataset', 'write']
WITH s.id AS id, $turns AND s.body IS NULL AS turns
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
WITH id, first.at AS first, last.at AS last, last.content AS content,
     CASE WHEN turns THEN $after ELSE last.at END AS after
CALL (id, last, content, after) {
  MATCH (f:_Fact) USING INDEX SEEK f:_Fact(statement, at, run)
  WHERE f.statement = id AND after < f.at < last AND f.run IS NOT NULL AND f.content <> content
  WITH f ORDER BY f.statement DESC, f.at DESC, f.run DESC LIMIT 1
  RETURN max(f.at) AS turned
}
RETURN DISTINCT first, last, turned
