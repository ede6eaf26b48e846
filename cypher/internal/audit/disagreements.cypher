// Which rows of this batch name an origin among the batches `origins`, while their relative
// pointers lead to other rows of those batches?
// Parameters: $batch, $upserts, $origins, $at, $limit
MATCH (r:Row) USING INDEX SEEK r:Row(_batch, _key)
WHERE r._batch = $batch AND r._key IS NOT NULL
WITH r WHERE NOT EXISTS { UNWIND $upserts AS upsert MATCH (:Row {_batch: upsert, _key: r._key}) }
WITH r, [(r)-[:ORIGINATES_FROM]->(o) WHERE o._batch IN $origins | o] AS named
WHERE named <> []
CALL (r) {
  MATCH path = (r)-[:DERIVED_FROM|ORIGINATES_FROM*1..]->(far)
  WHERE all(e IN relationships(path) WHERE e.lookup IS NULL AND e.confidence IS NULL
    AND (type(e) = 'DERIVED_FROM' OR startNode(e) <> r)
    AND (e.link IS NULL OR EXISTS { MATCH (l:Load {id: e.link}) WHERE l._at <= $at }))
  WITH DISTINCT far
  WITH far WHERE far:Row AND far._batch IN $origins
  WITH far ORDER BY far._batch, far._position
  RETURN collect(far) AS reached
}
WITH r, named, reached WHERE reached <> [] AND none(origin IN named WHERE origin IN reached)
WITH r, named, reached ORDER BY r._position
WITH collect([r._key, r._line, named[0]._key, [far IN reached[..5] | [far._key, far._batch]]]) AS found
RETURN size(found) AS count, found[..$limit] AS first
