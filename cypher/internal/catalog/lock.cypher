// Take the catalog's lock. What time is it? The clock never repeats or runs backwards.
// Parameters: none
MATCH (c:Catalog {product: 'headwater'})
SET c._revision = c._revision + 1
WITH c, datetime.realtime() AS now
WITH c, now.epochSeconds * 1000000 + now.microsecond AS now
SET c._clock = CASE WHEN now > c._clock THEN now ELSE c._clock + 1 END
RETURN CASE WHEN c._restoring IS NULL THEN c._clock END
