// Add (:Dataset)-[:INFLUENCED_BY]->(:Column).
// Parameters: $edges
UNWIND $edges AS edge
MATCH (source:Column {id: edge[0]})
MATCH (target:Dataset {id: edge[1]})
CREATE (target)-[e:INFLUENCED_BY]->(source) SET e = edge[2]
