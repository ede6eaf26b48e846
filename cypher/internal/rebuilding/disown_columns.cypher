// Part these datasets from the columns that are not theirs.
// Parameters: $ids
UNWIND $ids AS id
MATCH (d:Dataset {id: id})-[e:HAS_COLUMN]->(c) USING INDEX SEEK d:Dataset(id)
WHERE NOT coalesce(c.id STARTS WITH id + '.', false)
DELETE e
