// Which rows do these come from? Leaving dimensions aside, is each the only parent, and does it
// feed nothing but rows `among` these?
// Parameters: $handles, $among
UNWIND $handles AS handle
MATCH (r) WHERE elementId(r) = handle
WITH handle, r, COUNT { (r)-[e:DERIVED_FROM]->() WHERE e.lookup IS NULL } AS parents
MATCH (r)-[e:DERIVED_FROM|ORIGINATES_FROM]->(parent:Row)
RETURN [
  handle, elementId(parent), e.lookup IS NULL AND parents <= 1,
  e.lookup IS NULL AND NOT EXISTS {
    (parent)<-[:DERIVED_FROM]-(child:Row) WHERE child._batch = r._batch AND NOT elementId(child) IN $among
  }
]
