// What is stored of these stories, with all of their messages?
// Parameters: $ids
UNWIND $ids AS id
MATCH (s:_Story {id: id})
WITH id, s, id + ':' AS prefix
RETURN id, s.format AS format, s.needs AS needs, s.facts AS facts,
       COLLECT { MATCH (m:_Message) WHERE m.id STARTS WITH prefix RETURN [m.id, m.packed] } AS messages
