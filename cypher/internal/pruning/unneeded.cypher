// Which of these stories does no other need?
// Parameters: $ids
RETURN [id IN $ids WHERE NOT EXISTS { MATCH (:_Story {needs: id}) }]
