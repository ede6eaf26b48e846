// Which plans come next, among those that are stored and those that should be?
// Parameters: $after, $size
CALL () {
  MATCH (n:Plan) WHERE n.id > $after
  RETURN n.id AS id ORDER BY id LIMIT $size
  UNION
  MATCH (n:_Statement) WHERE n.subject > $after AND n.subject > 'p' AND n.subject < 'q'
  RETURN DISTINCT n.subject AS id ORDER BY id LIMIT $size
}
RETURN id ORDER BY id LIMIT $size
