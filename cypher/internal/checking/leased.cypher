// Which loads do leases cover?
// Parameters: none
MATCH (l:_Lease) WHERE l.token IS NOT NULL AND l.load IS NOT NULL RETURN l.load
