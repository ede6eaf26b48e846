// How many rows of a batch are used by these batches and links, how many dropped by these
// discards, and which are the first that neither explains? Those that `upserts` superseded are none.
// Parameters: $batch, $upserts, $batches, $links, $discards, $limit
MATCH (r:Row) USING INDEX SEEK r:Row(_batch, _key)
WHERE r._batch = $batch AND r._key IS NOT NULL
WITH r WHERE NOT EXISTS { UNWIND $upserts AS upsert MATCH (:Row {_batch: upsert, _key: r._key}) }
WITH r, CASE
  WHEN EXISTS {
    (r)<-[e:DERIVED_FROM|ORIGINATES_FROM|INFLUENCED_BY]-(child)
    WHERE CASE WHEN e.link IS NULL THEN child._batch IN $batches ELSE e.link IN $links END
  } THEN 'used'
  WHEN EXISTS { (r)-[:HAS_DISCARD]->(d) WHERE d.load IN $discards } THEN 'discarded'
  ELSE 'unexplained'
END AS fate
WITH fate, count(*) AS rows, collect(CASE fate WHEN 'unexplained' THEN r END) AS unexplained
RETURN fate, rows, COLLECT {
  UNWIND unexplained AS r RETURN [r._key, r._line] ORDER BY r._position LIMIT $limit
} AS first
