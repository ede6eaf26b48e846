// Which row set has this id?
// Parameters: $id
MATCH (s:RowSet {id: $id})
RETURN elementId(s) AS handle, s.load AS load, s._batch AS batch, s.count AS count,
       coalesce(s._nested, false) AS nested
