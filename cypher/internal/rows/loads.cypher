// What is known of these loads? One that is not published is left out.
// Parameters: $ids
UNWIND $ids AS id
MATCH (l:Load {id: id})
RETURN properties(l)
