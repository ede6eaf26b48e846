// Stage rows, each [properties, relative edges, absolute edges, gaps]. No answer shows them
// until their batch is published. An edge is [the parent's element id, an index into `kinds`].
// Parameters: $rows, $kinds
UNWIND $rows AS row
CREATE (r:Row) SET r = row[0]
FOREACH (gap IN row[3] | CREATE (r)-[:HAS_GAP]->(g:Gap) SET g = gap)
WITH r, row
CALL (r, row) {
  UNWIND row[1] AS edge
  MATCH (parent) WHERE elementId(parent) = edge[0]
  CREATE (r)-[e:DERIVED_FROM]->(parent) SET e = $kinds[edge[1]]
}
UNWIND row[2] AS edge
MATCH (origin) WHERE elementId(origin) = edge[0]
CREATE (r)-[e:ORIGINATES_FROM]->(origin) SET e = $kinds[edge[1]]
