// Note which loads a lease's holder is working on.
// Parameters: $key, $loads, $undoing
MATCH (l:_Lease {key: $key}) SET l.loads = $loads, l.undoing = $undoing
