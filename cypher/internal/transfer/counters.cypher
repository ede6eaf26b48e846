// How far have the catalog's ingests and its clock come? Is an import filling it?
// Parameters: none
MATCH (c:Catalog {product: 'headwater'})
RETURN c._ingests AS ingests, c._clock AS clock, c._restoring IS NOT NULL AS restoring
