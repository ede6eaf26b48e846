// Which rows do these point to? For each batch, link load and flow, the first `cap` of them.
// Parameters: $handles, $cap
UNWIND $handles AS handle
MATCH (near) WHERE elementId(near) = handle
CALL (near) {
  MATCH (near)-[e:DERIVED_FROM|ORIGINATES_FROM|INFLUENCED_BY]->(far)
  WITH far, e ORDER BY far._position, type(e), e.via
  RETURN far._batch AS batch, e.link AS link, e._flow AS flow, collect(e) AS edges
}
WITH handle, near, batch, link, edges, coalesce($cap, size(edges)) AS cap
RETURN collect([handle, batch, link, size(edges) > cap, [e IN edges[..cap] | [
  endNode(e)._position, endNode(e)._key, elementId(endNode(e)),
  type(e) = 'ORIGINATES_FROM', properties(e), near._run
]]])
