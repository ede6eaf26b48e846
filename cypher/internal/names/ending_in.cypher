// Which names have this tail? `_tail` is the name backwards, in lower case.
// Parameters: $key, $starts
MATCH (n:Name {_tail: $key})
RETURN n.namespace AS namespace, n.name AS name
UNION
UNWIND $starts AS start
MATCH (n:Name) WHERE n._tail STARTS WITH start
RETURN n.namespace AS namespace, n.name AS name
