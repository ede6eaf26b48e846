// How many publications have there been? Null while an import is filling the catalog.
// Parameters: none
MATCH (c:Catalog {product: 'headwater'}) RETURN CASE WHEN c._restoring IS NULL THEN c._revision END
