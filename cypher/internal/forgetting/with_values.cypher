// Which rows of this batch pass these tests, superseded or not? A test is as in rows/with_values.
// Parameters: $batch, $tests
MATCH (r:Row) USING INDEX SEEK r:Row(_batch, _key)
WHERE r._batch = $batch AND r._key IS NOT NULL AND r._forgotten IS NULL
  AND all(test IN $tests WHERE coalesce(r[test[0]], '') IN test[1..])
RETURN [elementId(r), properties(r)]
