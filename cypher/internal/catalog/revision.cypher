// How many publications have there been?
// Parameters: none
MATCH (c:Catalog {product: 'headwater'}) RETURN c._revision
