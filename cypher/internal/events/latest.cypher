// Which are the latest stories in each of these ranges of ids?
// Parameters: $ranges, $limit
UNWIND $ranges AS range
CALL (range) {
  MATCH (s:_Story) WHERE range[0] <= s.id <= range[1]
  RETURN s.id AS id ORDER BY id DESC LIMIT $limit
}
RETURN id
