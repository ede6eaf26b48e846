// Stage edges between rows and row sets. How many found both of their ends?
// Parameters: $items
UNWIND $items AS item
WITH item, item.from AS from, item.to AS to
CALL (from) {
  MATCH (near:Row {_batch: from[0], _position: from[1]})
  USING INDEX SEEK near:Row(_batch, _position) RETURN near
  UNION ALL
  MATCH (near:RowSet {id: from[1]}) RETURN near
}
CALL (to) {
  MATCH (far:Row {_batch: to[0], _position: to[1]})
  USING INDEX SEEK far:Row(_batch, _position) RETURN far
  UNION ALL
  MATCH (far:RowSet {id: to[1]}) RETURN far
}
CREATE (near)-[e:$(item.type)]->(far) SET e = item.properties
RETURN count(*)
