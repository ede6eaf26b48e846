// Which loads are not published, and have something stored? It reads an index entry for each row.
// Parameters: none
CALL () {
  MATCH (r:Row) WHERE r._batch IS NOT NULL AND r._key IS NOT NULL RETURN DISTINCT r._batch AS id
  UNION MATCH (n:RowSet) WHERE n.load IS NOT NULL RETURN DISTINCT n.load AS id
  UNION MATCH (n:Gap) WHERE n.load IS NOT NULL RETURN DISTINCT n.load AS id
  UNION MATCH (n:Discard) WHERE n.load IS NOT NULL RETURN DISTINCT n.load AS id
  UNION MATCH (n:_Generated) WHERE n.load IS NOT NULL RETURN DISTINCT n.load AS id
  UNION MATCH ()-[e:DERIVED_FROM]->() WHERE e.link IS NOT NULL RETURN DISTINCT e.link AS id
}
WITH id WHERE NOT EXISTS { MATCH (:Load {id: id}) }
RETURN id ORDER BY id
