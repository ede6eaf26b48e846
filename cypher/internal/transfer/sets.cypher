// Which row sets did these loads make?
// Parameters: $loads
UNWIND $loads AS load
MATCH (s:RowSet {load: load})
RETURN properties(s)
