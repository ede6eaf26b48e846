// What do the stored parts of these datasets hash to?
// Parameters: $ids
UNWIND $ids AS id
MATCH (d:Dataset {id: id})
RETURN id, d._shape AS _shape, d._contents AS _contents, d._edges AS _edges
