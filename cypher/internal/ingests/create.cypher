// Record an ingest under the next number.
// Parameters: $kind, $what, $at, $ingested
MATCH (c:Catalog {product: 'headwater'})
SET c._ingests = c._ingests + 1
CREATE (i:_Ingest {id: c._ingests, kind: $kind, what: $what, at: $at, ingested: $ingested})
RETURN i.id
