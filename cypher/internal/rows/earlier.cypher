// Which rows with these keys does anything point at, in any version of a dataset? Latest first.
// Parameters: $names, $at, $keys, $limit
UNWIND $names AS name
CALL (name) {
  MATCH (b:Batch) USING INDEX SEEK b:Batch(_name, ingest)
  WHERE b._name = name AND b.ingest > 0 AND b._at <= $at AND EXISTS { (b)<-[:_TOUCHES]-() }
  RETURN b ORDER BY b._name DESC, b.ingest DESC
}
UNWIND $keys AS key
MATCH (r:Row {_batch: b.id, _key: key}) USING INDEX SEEK r:Row(_batch, _key)
WHERE EXISTS { (r)<-[:DERIVED_FROM|ORIGINATES_FROM|INFLUENCED_BY]-() }
RETURN [r._batch, r._position, r._key, elementId(r)] LIMIT $limit
