// Remove these runs, and leave their versions as they are.
// Parameters: $ids
UNWIND $ids AS id
MATCH (r:Run {_key: id})
DETACH DELETE r
