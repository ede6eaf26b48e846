// Which reasons do the discards of these loads give?
// Parameters: $loads
UNWIND $loads AS load
MATCH (d:Discard {load: load})
RETURN DISTINCT d.reason
