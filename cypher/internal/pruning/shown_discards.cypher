// In which of these batches does a trace down from a current row still end at a discard of each of
// these loads, and which batches took those rows? It may start from the row's earlier selves.
// $current lists each job's current batches, and $standing has all of them.
// $leading has those from which a current one was made. The rule is that of `RowEnds.discards`.
// Parameters: $loads, $batches, $current, $standing, $leading
UNWIND $loads AS load
MATCH (d:Discard {load: load})<-[:HAS_DISCARD]-(r) USING INDEX SEEK d:Discard(load)
WHERE $batches[r._batch] AND (d.batch IS NULL OR $standing[r._batch] OR $leading[d.batch])
WITH load, d, r, coalesce($current[d.job], []) AS outputs
WHERE d.batch IS NULL OR $standing[d.batch] IS NOT NULL OR NOT (
  EXISTS { (r)<-[e:DERIVED_FROM]-(child) WHERE e.link IS NULL AND child._batch IN outputs }
  OR EXISTS {
    (r)-[:HAS_DISCARD]->(other) WHERE other.job = d.job AND $standing[other.batch] IS NOT NULL
  }
)
WITH DISTINCT load, r
CALL (r) {
  MATCH (r)-[:DERIVED_FROM|INFLUENCED_BY|ORIGINATES_FROM*0..]->(start)
  WITH DISTINCT start
  WITH start, coalesce(head([(start)-[:DERIVED_FROM|_SAME {copy: true}]->(first) | first]), start) AS first
  WHERE start:Row AND ($standing[start._batch] IS NOT NULL OR (
    EXISTS { (first)<-[:DERIVED_FROM|_SAME {copy: true}]-(self) WHERE $standing[self._batch] IS NOT NULL }
    AND EXISTS { (start)<-[e:DERIVED_FROM|INFLUENCED_BY|ORIGINATES_FROM]-() WHERE e.copy IS NULL }
  ))
  RETURN start LIMIT 1
}
OPTIONAL MATCH (r)<-[e:DERIVED_FROM]-(child)
RETURN load, r._batch AS batch, collect(DISTINCT coalesce(e.link, child._batch)) AS takers
