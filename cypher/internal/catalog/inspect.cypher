// Does this database hold anything? If it is a catalog, of which format, and with how many indexes?
// Parameters: none
WITH EXISTS { MATCH (n) } AS occupied
OPTIONAL MATCH (c:Catalog {product: 'headwater'})
RETURN occupied, c.format AS format, coalesce(c._indexes, 0) AS indexes,
       c._restoring AS restoring
