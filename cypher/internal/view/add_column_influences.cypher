// Add (:Column)-[:INFLUENCED_BY]->(:Column).
// Parameters: $edges
UNWIND $edges AS edge
MATCH (source:Column {id: edge[0]})
MATCH (target:Column {id: edge[1]})
CREATE (target)-[e:INFLUENCED_BY]->(source) SET e = edge[2]
