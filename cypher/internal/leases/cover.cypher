// Note which load a lease's holder is working on.
// Parameters: $key, $load
MATCH (l:_Lease {key: $key}) SET l.load = $load
