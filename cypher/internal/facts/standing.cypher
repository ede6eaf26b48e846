// Which statements about these subjects stand, and when was each last said?
// One from a source stands if the source's standing revision says it. Of a lane, the latest stands.
// Parameters: $subjects, $standing, $at
UNWIND $subjects AS subject
MATCH (s:_Statement {subject: subject})
WITH subject, s, $standing[coalesce(s.source, '')] AS revision
WHERE s.source IS NULL OR revision IS NOT NULL
WITH subject, s, s.id AS id, revision
CALL (id, revision) {
  MATCH (f:_Fact) USING INDEX SEEK f:_Fact(statement, at, run)
  WHERE f.statement = id AND f.at <= coalesce(revision.at, $at) AND f.run IS NOT NULL
    AND (revision IS NULL OR f.content = revision.content)
  RETURN f ORDER BY f.statement DESC, f.at DESC, f.run DESC LIMIT 1
}
WITH subject, s, f WHERE revision IS NULL OR f.at = revision.at
WITH subject, s, f, CASE WHEN s.body IS NULL THEN f.content END AS laned
OPTIONAL MATCH (b:_Body {id: laned})
RETURN collect([subject, coalesce(laned, s.id), s.kind, coalesce(s.body, b.body), s.source,
                f.at, f.run])
