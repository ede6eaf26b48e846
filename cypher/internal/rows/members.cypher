// Which positions of which batches does this row set hold, with those of the sets in it?
// Parameters: $handle
MATCH (holder:RowSet) WHERE elementId(holder) = $handle
MATCH path = (holder)-[:DERIVED_FROM*0..]->(inner) WHERE all(n IN nodes(path) WHERE n:RowSet)
WITH DISTINCT inner
MATCH (inner)-[:DERIVED_FROM]->(r:Row)
RETURN r._batch AS batch, collect(DISTINCT r._position) AS positions
