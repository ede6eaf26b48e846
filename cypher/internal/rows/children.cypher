// Which rows point to these? For each current batch and link load, the first `cap` of them.
// A replaced batch is read whole, since any of its rows may lead on to a current one.
// Parameters: $handles, $cap
UNWIND $handles AS handle
MATCH (near) WHERE elementId(near) = handle
CALL (near) {
  MATCH (near)<-[e:DERIVED_FROM|ORIGINATES_FROM]-(far)
  WITH far, e ORDER BY far._position, type(e), e.via
  RETURN far._batch AS batch, e.link AS link, collect(e) AS edges
}
MATCH (b:Batch {id: batch})
WITH handle, batch, link, edges,
     coalesce(CASE WHEN EXISTS { (b)<-[:CURRENT]-() } THEN $cap END, size(edges)) AS cap
RETURN collect([handle, batch, link, size(edges) > cap, [e IN edges[..cap] | [
  startNode(e)._position, startNode(e)._key, elementId(startNode(e)),
  type(e) = 'ORIGINATES_FROM', properties(e), startNode(e)._run
]]])
