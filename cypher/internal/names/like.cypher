// Which names are each of these, in any case and any namespace? A key is a name backwards.
// Parameters: $keys
UNWIND $keys AS key
MATCH (n:Name {_tail: key})
RETURN key, collect([n.namespace, n.name]) AS names
