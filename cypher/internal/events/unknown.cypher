// Which of these messages are not stored?
// Parameters: $ids
RETURN [id IN $ids WHERE NOT EXISTS { MATCH (:_Message {id: id}) }]
