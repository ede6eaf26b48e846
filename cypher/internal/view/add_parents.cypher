// Add (:Run)-[:PART_OF]->(:Run), for each pair of keys.
// Parameters: $pairs
UNWIND $pairs AS pair
MATCH (child:Run {_key: pair[0]})
MATCH (parent:Run {_key: pair[1]})
CREATE (child)-[:PART_OF]->(parent)
