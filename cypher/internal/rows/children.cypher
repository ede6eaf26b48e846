// Which rows point to these? For each current batch, link load and flow, the first `cap`.
// A replaced batch is read whole, since any of its rows may lead on to a current one. But in the
// `present` it is passed over if no load touches it, since then none can.
// Parameters: $handles, $present, $cap
UNWIND $handles AS handle
MATCH (near) WHERE elementId(near) = handle
CALL (near) {
  MATCH (near)<-[e:DERIVED_FROM|ORIGINATES_FROM|INFLUENCED_BY]-(far)
  RETURN far._batch AS batch, e.link AS link, e._flow AS flow, collect(e) AS edges
}
MATCH (b:Batch {id: batch})
WITH handle, batch, link, edges, EXISTS { (b)<-[:CURRENT]-() } AS current, b
WHERE current OR NOT $present OR EXISTS { (b)<-[:_TOUCHES]-() }
WITH handle, batch, link, edges, coalesce(CASE WHEN current THEN $cap END, size(edges)) AS cap
CALL (edges) {
  UNWIND edges AS e
  WITH e ORDER BY startNode(e)._position, type(e), e.via
  RETURN collect(e) AS ordered
}
RETURN collect([handle, batch, link, size(edges) > cap, [e IN ordered[..cap] | [
  startNode(e)._position, startNode(e)._key, elementId(startNode(e)),
  type(e) = 'ORIGINATES_FROM', properties(e), startNode(e)._run
]]])
