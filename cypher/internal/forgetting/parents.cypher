// Which rows do these come from? Leaving dimensions aside, is each the only parent, and does it
// feed nothing but rows `among` these?
// Parameters: $handles, $among
UNWIND $handles AS handle
MATCH (r) WHERE elementId(r) = handle
WITH handle, r, COUNT { (r)-[e:DERIVED_FROM]->() WHERE e.lookup IS NULL } AS parents
MATCH (r)-[e:DERIVED_FROM|ORIGINATES_FROM]->(parent:Row)
WITH parent, r._batch AS batch, e.lookup IS NULL AS counts, collect([handle, parents]) AS children
WITH parent, counts, children, counts AND NOT EXISTS {
  (parent)<-[:DERIVED_FROM]-(child:Row) WHERE child._batch = batch AND NOT elementId(child) IN $among
} AS own
UNWIND children AS child
RETURN [child[0], elementId(parent), counts AND child[1] <= 1, own]
