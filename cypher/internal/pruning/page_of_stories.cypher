// Which are the next stories, and in which ingest did each of their messages come?
// Parameters: $after, $limit
MATCH (s:_Story) USING INDEX SEEK s:_Story(id) WHERE s.id > $after
WITH s ORDER BY s.id LIMIT $limit
WITH s, s.id + ':' AS prefix
RETURN s.id AS id, s.needs AS needs, s.facts AS facts,
       COLLECT { MATCH (m:_Message) WHERE m.id STARTS WITH prefix RETURN m.ingest } AS ingests
ORDER BY id
