// Which version does each of these reads meet? Each is [the names of its dataset, its time].
// Parameters: $reads
UNWIND $reads AS read
RETURN head(COLLECT {
  UNWIND read[0] AS name
  CALL (name, read) {
    MATCH (v:Version) USING INDEX SEEK v:Version(_name, _at)
    WHERE v._name = name AND v._at <= read[1]
    RETURN v._at AS at ORDER BY v._name DESC, v._at DESC LIMIT 1
  }
  MATCH (v:Version {_name: name, _at: at}) USING INDEX SEEK v:Version(_name, _at)
  RETURN v.id ORDER BY v._at DESC, v.id DESC LIMIT 1
})
