// For each row and lower-case texts: which does a parent hold, `but` those, directly or in a set?
// Parameters: $handles, $but
UNWIND $handles AS each
MATCH (r) WHERE elementId(r) = each[0]
CALL (r, each) {
  MATCH path = (r)-[:DERIVED_FROM*0..]->(holder) WHERE all(n IN nodes(path) WHERE n = r OR n:RowSet)
  WITH DISTINCT holder
  MATCH (holder)-[e:DERIVED_FROM]->(parent:Row) WHERE e.copy IS NULL AND NOT elementId(parent) IN $but
  UNWIND keys(parent) AS name
  WITH toLower(toString(parent[name])) AS text WHERE text IN each[1]
  RETURN collect(DISTINCT text) AS held
}
RETURN [each[0], held]
