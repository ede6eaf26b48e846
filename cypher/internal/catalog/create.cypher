// Mark the database as a catalog.
// Parameters: $format
MERGE (c:Catalog {product: 'headwater'})
ON CREATE SET c.format = $format, c._revision = 0, c._ingests = 0, c._clock = 0
