// Which discards of these loads give one of these reasons?
// Parameters: $loads, $reasons
UNWIND $loads AS load
MATCH (d:Discard {load: load}) WHERE d.reason IN $reasons
RETURN [elementId(d), properties(d)]
