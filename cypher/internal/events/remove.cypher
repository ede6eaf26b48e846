// Remove an ingest's messages, but hand over those that a later one repeated. Which were removed?
// Parameters: $ingest
CALL () { MATCH (own:_Repeats {ingest: $ingest}) DELETE own }
CALL () {
  MATCH (later:_Repeats) WHERE later.ingest > $ingest AND EXISTS { MATCH (:_Message {ingest: $ingest}) }
  UNWIND later.ids AS id
  MATCH (m:_Message {id: id}) USING INDEX SEEK m:_Message(id) WHERE m.ingest = $ingest
  WITH m, min(later.ingest) AS heir
  SET m.ingest = heir
}
MATCH (m:_Message {ingest: $ingest})
WITH m, m.id AS id
DELETE m
RETURN id
