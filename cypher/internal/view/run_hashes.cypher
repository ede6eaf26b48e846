// What do those of these runs that are stored hash to?
// Parameters: $keys
UNWIND $keys AS key
MATCH (r:Run {_key: key})
RETURN collect([key, r._hash])
