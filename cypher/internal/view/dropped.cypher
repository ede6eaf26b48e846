// Which of these datasets have been dropped?
// Parameters: $ids
UNWIND $ids AS id
MATCH (d:Dataset {id: id}) WHERE d.dropped
RETURN id
