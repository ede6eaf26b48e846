// Which are the next jobs?
// Parameters: $after, $limit
MATCH (j:Job) USING INDEX SEEK j:Job(id) WHERE j.id > $after
RETURN j.id AS id, j.namespace AS namespace ORDER BY j.id LIMIT $limit
