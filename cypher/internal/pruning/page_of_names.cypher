// Which are the next names, and whom does each stand for?
// Parameters: $after, $limit
MATCH (n:Name) USING INDEX SEEK n:Name(id) WHERE n.id > $after
WITH n ORDER BY n.id LIMIT $limit
RETURN n.id AS id, n.namespace AS namespace, n.name AS name, n._dataset AS dataset,
       EXISTS { (n)-[:NAMES]->({has_schema: true}) } AS has_schema,
       COLLECT { MATCH (n)<-[:_MENTIONS]-(s) RETURN DISTINCT s.subject } AS readers
ORDER BY id
