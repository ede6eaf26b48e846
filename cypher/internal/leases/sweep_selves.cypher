// The versions of a row all point at its first. Where that is in a load that is not published,
// let the earliest that is take its place. For how many rows?
// Parameters: $loads, $size
MATCH (first:Row) USING INDEX SEEK first:Row(_batch, _key)
WHERE first._batch IN $loads AND first._key IS NOT NULL AND EXISTS { (first)<-[:_SAME]-() }
WITH first LIMIT $size
CALL (first) {
  MATCH (first)<-[e:_SAME]-(later)
  OPTIONAL MATCH (b:Batch {id: later._batch})
  WITH e, properties(e) AS said, later ORDER BY b.ingest, b.version
  WITH collect(e) AS edges, collect(later) AS rows, head(collect(said)) AS said
  WITH edges, rows, said, head(rows) AS heir
  FOREACH (e IN edges | DELETE e)
  FOREACH (later IN tail(rows) | CREATE (later)-[e:_SAME]->(heir) SET e = said)
}
RETURN count(*)
