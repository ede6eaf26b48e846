// Which version had last been written under one of these names, at this time?
// Parameters: $names, $at
UNWIND $names AS name
CALL (name) {
  MATCH (v:Version) USING INDEX SEEK v:Version(_name, _at) WHERE v._name = name AND v._at <= $at
  RETURN v ORDER BY v._name DESC, v._at DESC LIMIT 1
}
RETURN v.id ORDER BY v._at DESC, v.id LIMIT 1
