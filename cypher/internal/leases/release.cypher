// Free a lease. Its node stays, for others may be waiting on its lock.
// Parameters: $key
MATCH (l:_Lease {key: $key}) SET l = {key: $key}
