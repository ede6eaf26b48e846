// Which runs come next, among those that are stored and those that should be?
// Parameters: $after, $size
CALL () {
  MATCH (n:Run) WHERE n._key > $after
  RETURN n._key AS id ORDER BY id LIMIT $size
  UNION
  MATCH (n:_Statement) WHERE n.subject > $after AND n.subject > 'r' AND n.subject < 's'
  RETURN DISTINCT n.subject AS id ORDER BY id LIMIT $size
}
RETURN id ORDER BY id LIMIT $size
