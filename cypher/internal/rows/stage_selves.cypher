// Note that each of these rows of a source is the same as a row of an earlier version. It is
// no lineage, and serves only to find what was made from the row then. All point at the first.
// Parameters: $children, $parents, $properties
UNWIND range(0, size($children) - 1) AS i
MATCH (child) WHERE elementId(child) = $children[i]
MATCH (parent) WHERE elementId(parent) = $parents[i]
WITH child, coalesce(head([(parent)-[:_SAME {copy: true}]->(first) | first]), parent) AS original
CREATE (child)-[e:_SAME]->(original) SET e = $properties
