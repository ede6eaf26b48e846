// For each batch that these rows or sets read, and each way in which they do: which parents are
// not forgotten? It gives at most $most of them.
// Parameters: $handles, $most
UNWIND $handles AS handle
MATCH (r) WHERE elementId(r) = handle
CALL (r) {
  MATCH (r)-[e:DERIVED_FROM|ORIGINATES_FROM|_SAME]->(parent)
  WITH e, parent, CASE
    WHEN parent:RowSet THEN EXISTS { (parent)-[:DERIVED_FROM]->(member) WHERE member._forgotten IS NULL }
    ELSE parent._forgotten IS NULL
  END AS living
  RETURN parent._batch AS batch, [type(e), e.via, e._flow, e.copy] AS how,
         collect(CASE WHEN living THEN elementId(parent) END) AS parents
}
RETURN [handle, batch, how, parents[..$most]]
