// Which tombstones do the datasets with these names have?
// Parameters: $names
UNWIND $names AS name
MATCH (t:_Tombstone {name: name})
RETURN [t.kind, t.columns, t.words, t.salt, t.digest]
