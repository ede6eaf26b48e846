// What do these stories say, and how many messages have they?
// Parameters: $ids
UNWIND $ids AS id
MATCH (s:_Story {id: id})
WITH id, s, id + ':' AS prefix
RETURN id, s.facts AS facts, COUNT { MATCH (m:_Message) WHERE m.id STARTS WITH prefix } AS messages
