// Stage an edge from each of these copies of a row to its original, by element id. A copy of a
// copy points at the first, so that a row which outlasts many versions is one step from it.
// Parameters: $children, $parents, $properties
UNWIND range(0, size($children) - 1) AS i
MATCH (child) WHERE elementId(child) = $children[i]
MATCH (parent) WHERE elementId(parent) = $parents[i]
WITH child, coalesce(head([(parent)-[:DERIVED_FROM {copy: true}]->(first) | first]), parent) AS original
CREATE (child)-[e:DERIVED_FROM]->(original) SET e = $properties
