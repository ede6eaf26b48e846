// What do the stored parts of these datasets hash to, and what are they made from?
// Parameters: $ids
UNWIND $ids AS id
MATCH (d:Dataset {id: id})
RETURN id, d._shape AS _shape, d._contents AS _contents, d._edges AS _edges,
       d.dropped AS dropped, [(d)-[:DERIVED_FROM]->(source) | source.id] AS sources
