// Which runs had last begun by then, newest first?
// Parameters: $at, $namespace, $limit
MATCH (r:Run) USING INDEX SEEK r:Run(_began) WHERE r._began <= $at
WITH r ORDER BY r._began DESC
WITH r WHERE $namespace IS NULL OR [(r)<-[:HAS_RUN]-(j) | j.namespace][0] = $namespace
WITH r LIMIT $limit
WITH min(r._began) AS since
MATCH (r:Run) USING INDEX SEEK r:Run(_began) WHERE since <= r._began <= $at
  AND ($namespace IS NULL OR [(r)<-[:HAS_RUN]-(j) | j.namespace][0] = $namespace)
RETURN r._key ORDER BY r._began DESC, r._key LIMIT $limit
