// Add the aliases that statements make. Each is [statement, other, preferred].
// Parameters: $aliases
UNWIND $aliases AS alias
MATCH (other:Name {id: alias[1]})
MATCH (preferred:Name {id: alias[2]})
CREATE (other)-[:_ALIAS {statement: alias[0], why: 'symlink'}]->(preferred)
