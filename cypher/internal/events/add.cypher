// Store new messages, each [id, packed]. An id is its story's, a colon, and its content's hash.
// Parameters: $messages, $ingest
UNWIND $messages AS message
CREATE (:_Message {id: message[0], packed: message[1], ingest: $ingest})
