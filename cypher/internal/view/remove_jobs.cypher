// Remove these jobs. Which columns did they use?
// Parameters: $ids
UNWIND $ids AS id
MATCH (j:Job {id: id})
WITH j, [(j)-[:USES]->(c) | c.id] AS used
SET j = {} DETACH DELETE j
WITH used
UNWIND used AS column
RETURN column
