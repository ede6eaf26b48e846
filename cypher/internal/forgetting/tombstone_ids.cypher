// Which ids do the tombstones under these names have?
// Parameters: $names
UNWIND $names AS name
MATCH (t:_Tombstone {name: name})
RETURN t.id
