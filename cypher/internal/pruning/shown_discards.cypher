// In which of these batches does a trace still show a discard of each of these loads, and which
// batches took those rows? $current lists each job's current batches, and $standing all of them.
// Parameters: $loads, $batches, $current, $standing
UNWIND $loads AS load
MATCH (d:Discard {load: load})<-[:HAS_DISCARD]-(r)
WHERE $batches[r._batch]
WITH load, d, r, coalesce($current[d.job], []) AS outputs
WHERE d.batch IS NULL OR $standing[d.batch] IS NOT NULL OR NOT (
  EXISTS { (r)<-[e:DERIVED_FROM]-(child) WHERE e.link IS NULL AND child._batch IN outputs }
  OR EXISTS {
    (r)-[:HAS_DISCARD]->(other) WHERE other.job = d.job AND $standing[other.batch] IS NOT NULL
  }
)
OPTIONAL MATCH (r)<-[e:DERIVED_FROM]-(child)
RETURN load, r._batch AS batch, collect(DISTINCT coalesce(e.link, child._batch)) AS takers
