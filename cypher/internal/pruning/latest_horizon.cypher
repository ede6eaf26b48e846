// Which is the latest of all horizons, if it is after this time?
// Parameters: $at
MATCH (h:_Horizon) USING INDEX SEEK h:_Horizon(at) WHERE h.at > $at
RETURN h.at ORDER BY h.at DESC LIMIT 1
