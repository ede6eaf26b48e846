// Store these stories in place of those that are gone.
// Parameters: $gone, $stories
CALL () { UNWIND $gone AS id MATCH (s:_Story {id: id}) DELETE s }
UNWIND $stories AS story
CREATE (s:_Story) SET s = story
