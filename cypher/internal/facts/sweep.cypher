// Remove those of these statements, each [id, content], that no fact makes.
// What were they about, and which names did they join?
// Parameters: $keys
UNWIND $keys AS key
CALL (key) {
  MATCH (b:_Body {id: key[1]}) USING INDEX SEEK b:_Body(id)
  WHERE NOT EXISTS {
    MATCH (f:_Fact) USING INDEX SEEK f:_Fact(statement, at, run)
    WHERE f.statement = key[0] AND f.at IS NOT NULL AND f.run IS NOT NULL AND f.content = key[1]
  }
  DELETE b
}
WITH DISTINCT key[0] AS id
MATCH (s:_Statement {id: id})
WITH id, s, s.subject AS subject, EXISTS {
  MATCH (f:_Fact) USING INDEX SEEK f:_Fact(statement, at, run)
  WHERE f.statement = id AND f.at IS NOT NULL AND f.run IS NOT NULL
} AS kept
CALL (id, subject, kept) {
  MATCH (other:Name {id: subject})-[said:_ALIAS]->(preferred) USING INDEX SEEK other:Name(id)
  WHERE NOT kept AND said.statement = id
  DELETE said
  RETURN collect(other.id) + collect(preferred.id) AS parted
}
FOREACH (unsaid IN CASE WHEN kept THEN [] ELSE [s] END | DETACH DELETE unsaid)
RETURN subject, parted
