// Which loads do leases cover?
// Parameters: none
MATCH (l:_Lease) WHERE l.token IS NOT NULL
UNWIND l.loads AS load
RETURN load
