// Which runs had last written a version under one of these names by then, newest first?
// Parameters: $names, $at, $limit
UNWIND $names AS name
CALL (name) {
  MATCH (v:Version) USING INDEX SEEK v:Version(_name, _at) WHERE v._name = name AND v._at <= $at
  RETURN v ORDER BY v._name DESC, v._at DESC LIMIT $limit
}
MATCH (v)<-[:WROTE]-(r:Run) WHERE r.state <> 'declared'
WITH r._key AS key, max(v._at) AS at
RETURN key ORDER BY at DESC, key LIMIT $limit
