// Remove these stories, with their messages.
// Parameters: $ids
UNWIND $ids AS id
MATCH (s:_Story {id: id})
WITH s, id + ':' AS prefix
WITH s, COLLECT { MATCH (m:_Message) WHERE m.id STARTS WITH prefix RETURN m } AS messages
WITH collect(s) AS stories, collect(messages) AS messages
FOREACH (s IN stories | DELETE s)
FOREACH (each IN messages | FOREACH (m IN each | DELETE m))
