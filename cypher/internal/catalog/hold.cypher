// Hold off every publication until this transaction ends.
// Parameters: none
MATCH (c:Catalog {product: 'headwater'}) SET c._held = true REMOVE c._held
