// Stage gaps, discards and marks of generated rows. $types gives each label's relationship.
// Parameters: $items, $types
UNWIND $items AS item
CREATE (n:$(item.label)) SET n = item.properties
WITH n, item, $types[item.label] AS type
UNWIND item.rows AS place
MATCH (r:Row {_batch: place[0], _position: place[1]}) USING INDEX SEEK r:Row(_batch, _position)
CREATE (r)-[:$(type)]->(n)
