// Extend a lease if it is still ours. It stays locked until this transaction ends.
// Parameters: $key, $token, $lifetime
MATCH (l:_Lease {key: $key})
SET l.locked = true REMOVE l.locked
WITH l WHERE l.token = $token
SET l.expires = timestamp() + $lifetime
RETURN l.key
