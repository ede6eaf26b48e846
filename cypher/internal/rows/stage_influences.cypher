// Stage an edge from each of these rows to a row or row set that influenced it, by element id.
// Parameters: $children, $parents, $properties
UNWIND range(0, size($children) - 1) AS i
MATCH (child) WHERE elementId(child) = $children[i]
MATCH (parent) WHERE elementId(parent) = $parents[i]
CREATE (child)-[e:INFLUENCED_BY]->(parent) SET e = $properties
