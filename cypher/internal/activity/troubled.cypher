// Which are the first datasets that are stale or have gaps, and the first jobs that have gaps?
// How many are stale in all, and how many gaps are there? Staleness is as in freshness.py.
// Parameters: $earliest, $namespace, $limit
CALL () {
  CALL () {
    MATCH (d:Dataset {_failed: true}) RETURN d
    UNION
    MATCH (d:Dataset) USING INDEX SEEK d:Dataset(_updated) WHERE d._updated >= $earliest
      AND EXISTS {
        (d)-[:DERIVED_FROM]->(source)
        WHERE source._updated > d._updated AND source._writer <> d._writer AND NOT source.dropped
      }
    RETURN d
  }
  WITH d WHERE NOT d.dropped AND ($namespace IS NULL OR d.namespace = $namespace)
  WITH d ORDER BY d._failed IS NULL, d.namespace, d.name
  RETURN collect(d.id) AS stale
}
CALL () {
  MATCH (d:Dataset {_has_gaps: true})
  WHERE NOT d.dropped AND ($namespace IS NULL OR d.namespace = $namespace)
  WITH d ORDER BY d.namespace, d.name
  RETURN collect(d.id) AS datasets, sum(d._gap_count) AS of_datasets
}
CALL () {
  MATCH (j:Job {_has_gaps: true}) WHERE $namespace IS NULL OR j.namespace = $namespace
  WITH j ORDER BY j.namespace, j.name
  RETURN collect(j.id) AS jobs, sum(j._gap_count) AS of_jobs
}
RETURN stale[..$limit] + datasets[..$limit] AS datasets, jobs[..$limit] AS jobs,
       size(stale) AS stale_count, of_datasets + of_jobs AS gap_count
