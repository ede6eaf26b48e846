// Take a load out of every answer. Its rows and edges are deleted afterwards.
// Parameters: $load
MATCH (l:Load {id: $load})
FOREACH (v IN [(l)<-[:ADDED]-(v) | v] | REMOVE v.number)
DETACH DELETE l
