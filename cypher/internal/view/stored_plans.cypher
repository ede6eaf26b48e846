// Which of these plans are in the view?
// Parameters: $ids
UNWIND $ids AS id
MATCH (:Plan {id: id})
RETURN id
