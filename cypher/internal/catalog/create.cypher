// Mark the database as a catalog that has this many indexes.
// Parameters: $format, $indexes
MERGE (c:Catalog {product: 'headwater'})
ON CREATE SET c.format = $format, c._revision = 0, c._ingests = 0, c._clock = 0
SET c._indexes = $indexes
