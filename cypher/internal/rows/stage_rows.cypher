// Stage rows, which no answer shows until their batch is published. Edges come in groups that
// share their `properties`, and lead from `rows`, as indexes into $rows, to `parents`, as
// element ids. A gap is [an index into $rows, its properties].
// Parameters: $rows, $gaps, $relative, $absolute
UNWIND $rows AS row
CREATE (r:Row) SET r = row
WITH collect(r) AS rows
CALL (rows) {
  UNWIND $gaps AS gap
  WITH rows[gap[0]] AS r, gap
  CREATE (r)-[:HAS_GAP]->(g:Gap) SET g = gap[1]
}
CALL (rows) {
  UNWIND $relative AS edges
  UNWIND range(0, size(edges.rows) - 1) AS i
  WITH rows[edges.rows[i]] AS r, edges.parents[i] AS handle, edges.properties AS properties
  MATCH (parent) WHERE elementId(parent) = handle
  CREATE (r)-[e:DERIVED_FROM]->(parent) SET e = properties
}
UNWIND $absolute AS edges
UNWIND range(0, size(edges.rows) - 1) AS i
WITH rows[edges.rows[i]] AS r, edges.parents[i] AS handle, edges.properties AS properties
MATCH (origin) WHERE elementId(origin) = handle
CREATE (r)-[e:ORIGINATES_FROM]->(origin) SET e = properties
