// Join each of these names, given as [other, preferred], to its twin in a mapped namespace.
// Parameters: $pairs, $ingest
UNWIND $pairs AS pair
MATCH (other:Name {id: pair[0]})
MATCH (preferred:Name {id: pair[1]})
CREATE (other)-[:_ALIAS {why: 'mapping', ingest: $ingest}]->(preferred)
