// Which of these lower-case texts does a parent of this row hold, `but` those, directly or in a set?
// Parameters: $handle, $but, $texts
MATCH (r) WHERE elementId(r) = $handle
MATCH path = (r)-[:DERIVED_FROM*0..]->(holder) WHERE all(n IN nodes(path) WHERE n = r OR n:RowSet)
WITH DISTINCT holder
MATCH (holder)-[e:DERIVED_FROM]->(parent:Row) WHERE e.copy IS NULL AND NOT elementId(parent) IN $but
UNWIND keys(parent) AS name
WITH toLower(toString(parent[name])) AS text WHERE text IN $texts
RETURN DISTINCT text
