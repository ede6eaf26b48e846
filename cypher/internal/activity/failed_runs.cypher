// Which runs had last failed by then, newest first?
// Parameters: $at, $namespace, $limit
MATCH (r:Run) USING INDEX SEEK r:Run(_failed) WHERE r._failed <= $at
WITH r ORDER BY r._failed DESC
WITH r WHERE $namespace IS NULL OR [(r)<-[:HAS_RUN]-(j) | j.namespace][0] = $namespace
WITH r LIMIT $limit
WITH min(r._failed) AS since
MATCH (r:Run) USING INDEX SEEK r:Run(_failed) WHERE since <= r._failed <= $at
  AND ($namespace IS NULL OR [(r)<-[:HAS_RUN]-(j) | j.namespace][0] = $namespace)
RETURN r._key ORDER BY r._failed DESC, r._key LIMIT $limit
