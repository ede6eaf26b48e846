// Which names in these namespaces has no mapping joined to another yet?
// Parameters: $namespaces
UNWIND $namespaces AS namespace
MATCH (n:Name {_namespace: namespace})
WHERE NOT EXISTS { (n)-[said:_ALIAS]->() WHERE said.why = 'mapping' }
RETURN n.namespace AS namespace, n.name AS name
