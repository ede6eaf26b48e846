// Which edges did these loads make? Each end is its batch, and its position or a row set's id.
// Parameters: $loads
UNWIND $loads AS load
CALL (load) {
  MATCH (near:Row) USING INDEX SEEK near:Row(_batch, _position)
  WHERE near._batch = load AND near._position IS NOT NULL
  MATCH (near)-[e:DERIVED_FROM|INFLUENCED_BY|ORIGINATES_FROM|_SAME]->(far) WHERE e.link IS NULL
  RETURN near, e, far
  UNION ALL
  MATCH (near)-[e:DERIVED_FROM]->(far) USING INDEX SEEK e:DERIVED_FROM(link) WHERE e.link = load
  RETURN near, e, far
}
RETURN {
  type: type(e), properties: properties(e),
  from: [near._batch, CASE WHEN near:Row THEN near._position ELSE near.id END],
  to: [far._batch, CASE WHEN far:Row THEN far._position ELSE far.id END]
}
