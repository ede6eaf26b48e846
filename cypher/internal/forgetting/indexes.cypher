// Which indexes does forgetting need?
// Parameters: none
CREATE INDEX tombstone_name IF NOT EXISTS FOR (n:_Tombstone) ON (n.name);
