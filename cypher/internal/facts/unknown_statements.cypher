// Which of these statements have never been made?
// Parameters: $ids
UNWIND $ids AS id
WITH id WHERE NOT EXISTS { MATCH (:_Statement {id: id}) }
RETURN id
