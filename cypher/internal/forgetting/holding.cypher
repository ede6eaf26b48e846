// Which rows of this batch have one of these lower-case texts in one of these properties?
// Parameters: $batch, $properties, $texts
MATCH (r:Row) USING INDEX SEEK r:Row(_batch, _key)
WHERE r._batch = $batch AND r._key IS NOT NULL
  AND any(name IN $properties WHERE toLower(toString(r[name])) IN $texts)
RETURN [elementId(r), properties(r)]
