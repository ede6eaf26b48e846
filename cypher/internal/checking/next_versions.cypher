// Which versions come next, among those that are stored and those that should be?
// Parameters: $after, $size
CALL () {
  MATCH (n:Version) WHERE n.id > $after
  RETURN n.id AS id ORDER BY id LIMIT $size
  UNION
  MATCH (n:Batch) WHERE n.id > $after
  RETURN DISTINCT n.id AS id ORDER BY id LIMIT $size
}
RETURN id ORDER BY id LIMIT $size
