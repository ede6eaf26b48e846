// How many ingests have there been, and when was the last publication?
// Parameters: none
MATCH (c:Catalog {product: 'headwater'}) RETURN c._ingests AS ingests, c._clock AS clock
