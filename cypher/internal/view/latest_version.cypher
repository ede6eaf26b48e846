// Which version of this dataset was written last?
// Parameters: $name
MATCH (:Name {id: $name})-[:NAMES]->(:Dataset)-[:HAS_VERSION]->(v)<-[:WROTE]-(r:Run)
WHERE r.state = 'completed'
RETURN v.id ORDER BY datetime(r.ended) DESC, v.number DESC, v.id LIMIT 1
