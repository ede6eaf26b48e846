// Take a lease if `holder` still has it, or if that is null and nobody does.
// Writing to the node first locks it, so that the check sees the last commit.
// Parameters: $key, $holder, $claim, $lifetime
MERGE (l:_Lease {key: $key})
SET l.locked = true REMOVE l.locked
WITH l WHERE coalesce(l.token, '') = coalesce($holder, '')
SET l += $claim, l.expires = timestamp() + $lifetime
RETURN coalesce(l.loads, []) AS loads
