// Which are the next statements and lanes? One of a dataset that lists no columns comes whole.
// Parameters: $after, $limit
MATCH (s:_Statement) USING INDEX SEEK s:_Statement(id) WHERE s.id > $after
RETURN s.id AS id, s.kind AS kind, s.subject AS subject, s.source AS source,
       CASE WHEN s.kind = 'dataset' AND s.body STARTS WITH '{"dataset":' THEN s.body END AS body
ORDER BY s.id LIMIT $limit
