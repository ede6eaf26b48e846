// How many runs had not begun by then, and how many had failed?
// A run that is only declared or named begins at the end of time.
// Parameters: $at, $namespace
CALL () {
  MATCH (r:Run) USING INDEX SEEK r:Run(_began) WHERE r._began > $at
    AND ($namespace IS NULL OR [(r)<-[:HAS_RUN]-(j) | j.namespace][0] = $namespace)
  RETURN count(r) AS later
}
CALL () {
  MATCH (r:Run) USING INDEX SEEK r:Run(_failed) WHERE r._failed <= $at
    AND ($namespace IS NULL OR [(r)<-[:HAS_RUN]-(j) | j.namespace][0] = $namespace)
  RETURN count(r) AS failed
}
RETURN later, failed
