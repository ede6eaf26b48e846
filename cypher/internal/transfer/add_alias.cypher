// Store those of these aliases that the catalog lacks.
// Parameters: $items
UNWIND $items AS item
MATCH (other:Name {id: item.other})
MATCH (preferred:Name {id: item.preferred})
WHERE NOT EXISTS { (other)-[e:_ALIAS]->(preferred) WHERE properties(e) = item.said }
CREATE (other)-[e:_ALIAS]->(preferred) SET e = item.said
