// How many runs had last failed by then?
// Parameters: $at, $namespace
MATCH (r:Run) USING INDEX SEEK r:Run(_failed) WHERE r._failed <= $at
  AND ($namespace IS NULL OR [(r)<-[:HAS_RUN]-(j) | j.namespace][0] = $namespace)
RETURN count(r)
