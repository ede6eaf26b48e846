// Which runs had begun by then, and last ended later?
// Parameters: $at, $time, $namespace
MATCH (r:Run) USING INDEX SEEK r:Run(_began) WHERE r._began <= $at
  AND datetime(r.ended) > datetime($time)
  AND ($namespace IS NULL OR [(r)<-[:HAS_RUN]-(j) | j.namespace][0] = $namespace)
RETURN r._key
