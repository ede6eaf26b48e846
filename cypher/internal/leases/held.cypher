// Which leases are held, and by whom?
// Parameters: none
MATCH (l:_Lease) WHERE l.token IS NOT NULL
RETURN l.key AS key, l.token AS token, l.machine AS machine, l.pid AS pid, l.started AS started,
       l.expires < timestamp() AS expired, l.removing AS removing
