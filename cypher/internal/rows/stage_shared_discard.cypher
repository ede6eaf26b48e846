// Stage one discard of all these rows, but for those that the `earlier` batches used or dropped.
// Parameters: $rows, $earlier, $discard
UNWIND $rows AS handle
MATCH (r) WHERE elementId(r) = handle
WITH r WHERE $earlier = [] OR NOT (
  EXISTS { (r)<-[e:DERIVED_FROM]-(child) WHERE coalesce(e.link, child._batch) IN $earlier }
  OR EXISTS { (r)-[:HAS_DISCARD]->(d) WHERE d.batch IN $earlier }
)
WITH collect(r) AS rows WHERE rows <> []
CREATE (d:Discard) SET d = $discard
FOREACH (r IN rows | CREATE (r)-[:HAS_DISCARD]->(d))
