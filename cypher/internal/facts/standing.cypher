// Which statements about these subjects do these sources' standing revisions make?
// Parameters: $subjects, $standing
UNWIND $subjects AS subject
MATCH (s:_Statement {subject: subject})
WITH subject, s, s.id AS id, $standing[coalesce(s.source, '')] AS revision
WHERE revision IS NOT NULL
CALL (id, revision) {
  MATCH (f:_Fact) USING INDEX SEEK f:_Fact(statement, at, run)
  WHERE f.statement = id AND f.at = revision.at AND f.run IS NOT NULL
    AND f.content = revision.content
  RETURN f ORDER BY f.run DESC LIMIT 1
}
RETURN collect([subject, id, s.kind, s.body, s.source, f.at, f.run])
