// Store these tombstones.
// Parameters: $tombstones
UNWIND $tombstones AS each
CREATE (t:_Tombstone) SET t = each
