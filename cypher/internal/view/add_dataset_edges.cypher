// Add (:Dataset)-[:DERIVED_FROM]->(:Dataset).
// Parameters: $edges
UNWIND $edges AS edge
MATCH (source:Dataset {id: edge[0]})
MATCH (target:Dataset {id: edge[1]})
CREATE (target)-[e:DERIVED_FROM]->(source) SET e = edge[2]
