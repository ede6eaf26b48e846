// Stage links, each [children, parents, the edges' properties, gaps], by element ids.
// An edge's `link` names its load, and no answer follows it until that load is published.
// A link with neither parents nor gaps says that its children were generated.
// Parameters: $links, $load
UNWIND $links AS link
CALL (link) {
  UNWIND link[0] AS handle
  MATCH (r) WHERE elementId(r) = handle
  RETURN collect(r) AS children
}
FOREACH (gap IN link[3] |
  CREATE (g:Gap) SET g = gap
  FOREACH (child IN children | CREATE (child)-[:HAS_GAP]->(g))
)
FOREACH (child IN CASE WHEN link[1] = [] AND link[3] = [] THEN children ELSE [] END |
  CREATE (child)-[:_IS]->(:_Generated {load: $load})
)
WITH link, children
UNWIND link[1] AS handle
MATCH (parent) WHERE elementId(parent) = handle
FOREACH (child IN children | CREATE (child)-[e:DERIVED_FROM]->(parent) SET e = link[2])
