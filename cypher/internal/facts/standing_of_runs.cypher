// What have runs said about these subjects, and when last? And which sources have spoken of them?
// Of a lane, the latest statement stands.
// Parameters: $subjects, $at
UNWIND $subjects AS subject
MATCH (s:_Statement {subject: subject})
WITH subject, s, s.id AS id, s.source AS source
OPTIONAL CALL (id, source) {
  WITH id WHERE source IS NULL
  MATCH (f:_Fact) USING INDEX SEEK f:_Fact(statement, at, run)
  WHERE f.statement = id AND f.at <= $at AND f.run IS NOT NULL
  RETURN f ORDER BY f.statement DESC, f.at DESC, f.run DESC LIMIT 1
}
WITH subject, s, source, f, CASE WHEN s.body IS NULL THEN f.content END AS laned
OPTIONAL MATCH (b:_Body {id: laned})
RETURN collect(DISTINCT source) AS sources,
       collect(CASE WHEN f IS NOT NULL THEN
         [subject, coalesce(laned, s.id), s.kind, coalesce(s.body, b.body), null, f.at, f.run]
       END) AS said
