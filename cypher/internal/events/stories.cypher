// What is stored of these stories, with the messages that are not spent?
// Parameters: $ids
UNWIND $ids AS id
MATCH (s:_Story {id: id})
RETURN id, s.format AS format, s.needs AS needs, s.facts AS facts,
       COLLECT { UNWIND s.messages AS key MATCH (m:_Message {id: key}) RETURN [key, m.packed] } AS messages
