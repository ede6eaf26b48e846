// Which of these loads are not published, and have something stored? Does a version name each?
// Parameters: $ids
UNWIND $ids AS id
WITH id WHERE NOT EXISTS { MATCH (:Load {id: id}) }
WITH id, EXISTS {
  MATCH (r:Row) USING INDEX SEEK r:Row(_batch, _key) WHERE r._batch = id AND r._key IS NOT NULL
} AS has_rows
WHERE has_rows
  OR EXISTS { MATCH (:RowSet {load: id}) }
  OR EXISTS { MATCH (:Gap {load: id}) }
  OR EXISTS { MATCH (:Discard {load: id}) }
  OR EXISTS { MATCH (:_Generated {load: id}) }
  OR EXISTS { MATCH ()-[e:DERIVED_FROM]->() USING INDEX SEEK e:DERIVED_FROM(link) WHERE e.link = id }
RETURN id, has_rows, EXISTS { MATCH (:Version {id: id}) } AS named
