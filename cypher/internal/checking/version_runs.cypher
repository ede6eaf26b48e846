// Which runs wrote each of these versions, and which are some that read it?
// Parameters: $ids
UNWIND $ids AS id
MATCH (v:Version {id: id})
RETURN id, v._name AS name, v._at AS at, [(v)<-[:WROTE]-(r:Run) | r._key] AS writers,
       COLLECT { MATCH (v)<-[:READ]-(r:Run) RETURN r._key LIMIT 1 } AS readers
