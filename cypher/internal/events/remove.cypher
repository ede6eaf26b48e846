// Remove an ingest's messages. Which were they?
// Parameters: $ingest
MATCH (m:_Message {ingest: $ingest})
WITH m, m.id AS id
DELETE m
RETURN id
