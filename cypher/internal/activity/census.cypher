// How many datasets, jobs and runs of those jobs does a namespace have, or the whole catalog?
// Parameters: $namespace
CALL () {
  MATCH (d:Dataset) WHERE $namespace IS NULL OR d.namespace = $namespace RETURN count(d) AS datasets
}
CALL () {
  MATCH (j:Job) WHERE $namespace IS NULL OR j.namespace = $namespace
  RETURN count(CASE j.kind WHEN 'job' THEN j END) AS jobs, sum(COUNT { (j)-[:HAS_RUN]->() }) AS runs
}
RETURN datasets, jobs, runs
