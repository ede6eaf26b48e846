// Make each of these names, given as [name, preferred], a spelling of the preferred one alone.
// Parameters: $names
UNWIND $names AS pair
MATCH (other:Name {id: pair[0]})
MATCH (preferred:Name {id: pair[1]})
FOREACH (old IN [(other)-[e:_ALIAS]->() WHERE e.why = 'spelling' | e] | DELETE old)
WITH other, preferred WHERE other <> preferred
CREATE (other)-[:_ALIAS {why: 'spelling'}]->(preferred)
