// What is stored of these versions?
// Parameters: $ids
UNWIND $ids AS id
MATCH (v:Version {id: id})
RETURN id, [['node', properties(v)]]
  + [(v)<-[e:HAS_VERSION]-(d) | ['HAS_VERSION', CASE WHEN d:Dataset THEN d.id END, properties(e)]]
  + [(v)-[e:ADDED]->(b) | ['ADDED', b.id, properties(e)]] AS items
