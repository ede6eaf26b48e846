// Record that these statements were made, at this time.
// Parameters: $facts, $at, $run, $ingest
UNWIND $facts AS fact
CREATE (:_Fact {statement: fact[0], content: fact[1], at: $at, run: $run, ingest: $ingest})
