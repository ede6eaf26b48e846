// Which names begin, or end, like this? A few are enough for a hint.
// Parameters: $start, $end
MATCH (n:Name) WHERE n.prefix STARTS WITH $start
RETURN n.namespace AS namespace, n.name AS name LIMIT 100
UNION
MATCH (n:Name) WHERE n._tail STARTS WITH $end
RETURN n.namespace AS namespace, n.name AS name LIMIT 100
