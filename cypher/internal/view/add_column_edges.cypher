// Add (:Column)-[:DERIVED_FROM]->(:Column).
// Parameters: $edges
UNWIND $edges AS edge
MATCH (source:Column {id: edge[0]})
MATCH (target:Column {id: edge[1]})
CREATE (target)-[e:DERIVED_FROM]->(source) SET e = edge[2]
