// Store those of these tombstones that the catalog lacks.
// Parameters: $items
UNWIND $items AS item
WITH item WHERE NOT EXISTS { MATCH (t:_Tombstone {name: item.name}) WHERE t.id = item.id }
CREATE (t:_Tombstone) SET t = item
