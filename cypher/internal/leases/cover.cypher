// Note which loads a lease's holder is working on.
// Parameters: $key, $loads
MATCH (l:_Lease {key: $key}) SET l.loads = $loads
