// Which of these lower-case texts does a row of this batch have in these properties, `but` those rows?
// Parameters: $batch, $but, $properties, $texts
MATCH (r:Row) USING INDEX SEEK r:Row(_batch, _key)
WHERE r._batch = $batch AND r._key IS NOT NULL AND NOT elementId(r) IN $but
UNWIND $properties AS name
WITH toLower(toString(r[name])) AS text WHERE text IN $texts
RETURN DISTINCT text
