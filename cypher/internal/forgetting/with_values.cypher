// Which rows of this batch have one of these values in this property and pass these tests,
// superseded or not? A test is as in rows/with_values.
// Parameters: $batch, $property, $values, $tests
MATCH (r:Row) USING INDEX SEEK r:Row(_batch, _key)
WHERE r._batch = $batch AND r._key IS NOT NULL AND r._forgotten IS NULL
  AND coalesce(r[$property], '') IN $values
  AND all(test IN $tests WHERE coalesce(r[test[0]], '') IN test[1..])
RETURN [elementId(r), properties(r)]
