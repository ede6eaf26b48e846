// Which are the next ingests, with their facts, their revisions and their loads?
// Parameters: $after, $limit
MATCH (i:_Ingest) USING INDEX SEEK i:_Ingest(id) WHERE i.id > $after
WITH i.id AS id, i.kind AS kind ORDER BY i.id LIMIT $limit
RETURN id, kind,
  COLLECT { MATCH (f:_Fact {ingest: id}) RETURN [f.statement, f.at, f.run] } AS facts,
  COLLECT {
    MATCH (r:_Revision {ingest: id}) RETURN [r.source, r.at, r.content, r.subjects]
  } AS revisions,
  COLLECT {
    MATCH (l:Load {ingest: id})
    RETURN [properties(l), [(l)-[t:_TOUCHES]->(b) | [b.id, t.bound, t.attached]]]
  } AS loads
ORDER BY id
