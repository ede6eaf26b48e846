// Does this database hold anything, and if it is a catalog, of which format?
// Parameters: none
WITH EXISTS { MATCH (n) } AS occupied
RETURN occupied, head(COLLECT { MATCH (c:Catalog {product: 'headwater'}) RETURN c.format }) AS format
