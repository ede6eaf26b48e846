// Note which loads a lease's holder is working on.
// Parameters: $key, $loads, $removing
MATCH (l:_Lease {key: $key}) SET l.loads = $loads, l.removing = $removing
