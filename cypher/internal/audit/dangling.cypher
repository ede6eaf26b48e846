// Which keys of this load matched no row, and which rows carry them?
// Parameters: $load, $limit
MATCH (g:Gap {load: $load})
WITH g ORDER BY g.line, g.dataset, g.key LIMIT $limit
WITH g, head([(g)<-[:HAS_GAP]-(r) | r]) AS r
RETURN g.dataset AS dataset, g.key AS key, g.line AS line, r._batch AS batch, r._key AS row
