// Which statements about these subjects stand, and when was each last said?
// One from a source stands if the source's standing revision says it.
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
RETURN subject, s.id AS id, s.kind AS kind, s.body AS body, s.source AS source,
       f.at AS at, f.run AS run
