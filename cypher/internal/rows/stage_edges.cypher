// Stage an edge from each of these rows or row sets to the matching parent, all by element id.
// Parameters: $children, $parents, $properties
UNWIND range(0, size($children) - 1) AS i
MATCH (child) WHERE elementId(child) = $children[i]
MATCH (parent) WHERE elementId(parent) = $parents[i]
CREATE (child)-[e:DERIVED_FROM]->(parent) SET e = $properties
