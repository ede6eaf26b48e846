// Take these loads out of every answer. Their rows and edges are deleted afterwards.
// Parameters: $loads
UNWIND $loads AS id
MATCH (l:Load {id: id})
FOREACH (v IN [(l)<-[:ADDED]-(v) | v] | REMOVE v.number)
DETACH DELETE l
