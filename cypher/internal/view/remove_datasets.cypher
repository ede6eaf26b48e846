// Remove these datasets. Which columns elsewhere did their edges come from?
// Parameters: $ids
UNWIND $ids AS id
MATCH (d:Dataset {id: id})
WITH d, COLLECT {
  MATCH (d)-[:HAS_COLUMN*0..1]->()-[:DERIVED_FROM|INFLUENCED_BY]->(c:Column)
  WHERE c.position IS NULL RETURN DISTINCT c.id
} AS sources
CALL (d) { MATCH (d)-[:HAS_COLUMN|HAS_GAP]->(part) SET part = {} DETACH DELETE part }
SET d = {} DETACH DELETE d
WITH sources
UNWIND sources AS source
RETURN source
