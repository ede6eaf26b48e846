// Which are the next rows of this batch that pass, among some positions or after one?
// A test is as in with_values. $text is sought in the $searched properties, and $set is a handle.
// Parameters: $batch, $among, $after, $tests, $text, $searched, $upserts, $set, $limit
OPTIONAL MATCH (holder) WHERE elementId(holder) = $set
CALL () {
  UNWIND $among AS position
  MATCH (r:Row {_batch: $batch, _position: position}) USING INDEX SEEK r:Row(_batch, _position)
  RETURN r
  UNION ALL
  MATCH (r:Row) USING INDEX SEEK r:Row(_batch, _position)
  WHERE r._batch = $batch AND r._position > $after
  RETURN r ORDER BY r._batch, r._position
}
WITH r WHERE all(test IN $tests WHERE coalesce(r[test[0]], CASE WHEN r._forgotten IS NULL THEN '' END) IN test[1..])
  AND ($text = '' OR any(name IN $searched WHERE toLower(toString(r[name])) CONTAINS toLower($text)))
  AND (holder IS NULL OR EXISTS { (r)<-[:DERIVED_FROM]-(holder) })
  AND ($upserts = [] OR NOT EXISTS {
    UNWIND $upserts AS upsert MATCH (:Row {_batch: upsert, _key: r._key})
  })
WITH r LIMIT $limit
RETURN collect(r._position)
