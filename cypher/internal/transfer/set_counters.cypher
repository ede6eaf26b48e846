// Take on an export's count of ingests and its clock, and say whether an import is filling it.
// Parameters: $ingests, $clock, $restoring
MATCH (c:Catalog {product: 'headwater'})
SET c._revision = c._revision + 1, c._ingests = $ingests,
    c._restoring = CASE WHEN $restoring THEN true END,
    c._clock = CASE WHEN $clock > c._clock THEN $clock ELSE c._clock END
