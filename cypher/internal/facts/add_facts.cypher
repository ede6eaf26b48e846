// Record that statements were made. Each fact is [statement, content, time, run].
// Parameters: $facts, $ingest
UNWIND $facts AS fact
CREATE (:_Fact {statement: fact[0], content: fact[1], at: fact[2], run: fact[3], ingest: $ingest})
