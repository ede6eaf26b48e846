// How many datasets and jobs does a namespace have, or the whole catalog?
// How many of their runs had begun by then? One that is only declared begins at the end of time.
// Parameters: $namespace, $at
CALL () {
  MATCH (d:Dataset) WHERE $namespace IS NULL OR d.namespace = $namespace RETURN count(d) AS datasets
}
CALL () {
  MATCH (j:Job) WHERE $namespace IS NULL OR j.namespace = $namespace
  RETURN count(CASE j.kind WHEN 'job' THEN j END) AS jobs, sum(COUNT { (j)-[:HAS_RUN]->() }) AS runs
}
CALL () {
  MATCH (r:Run) USING INDEX SEEK r:Run(_began) WHERE r._began > $at
    AND ($namespace IS NULL OR [(r)<-[:HAS_RUN]-(j) | j.namespace][0] = $namespace)
  RETURN count(r) AS later
}
RETURN datasets, jobs, runs - later AS runs
