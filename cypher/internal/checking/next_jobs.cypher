// Which jobs come next, among those that are stored and those that should be?
// Parameters: $after, $size
CALL () {
  MATCH (n:Job) WHERE n.id > $after
  RETURN n.id AS id ORDER BY id LIMIT $size
  UNION
  MATCH (n:_Statement) WHERE n.subject > $after AND n.subject > 'j' AND n.subject < 'k'
  RETURN DISTINCT n.subject AS id ORDER BY id LIMIT $size
}
RETURN id ORDER BY id LIMIT $size
