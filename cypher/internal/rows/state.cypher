// Which batches were a dataset's, at this time and by this ingest?
// Parameters: $names, $ingest, $at
CALL () {
  UNWIND $names AS name
  CALL (name) {
    MATCH (b:Batch) USING INDEX SEEK b:Batch(_name, ingest)
    WHERE b._name = name AND b.ingest <= $ingest AND b.mode = 'replace' AND b._at <= $at
    RETURN b.ingest AS replaced ORDER BY b._name DESC, b.ingest DESC LIMIT 1
  }
  RETURN coalesce(max(replaced), 0) AS first
}
UNWIND $names AS name
MATCH (b:Batch) USING INDEX SEEK b:Batch(_name, ingest)
WHERE b._name = name AND first <= b.ingest <= $ingest AND b._at <= $at
RETURN properties(b)
