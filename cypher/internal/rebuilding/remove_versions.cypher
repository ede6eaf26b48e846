// Remove these versions, whatever refers to them.
// Parameters: $ids
UNWIND $ids AS id
MATCH (v:Version {id: id})
SET v = {} DETACH DELETE v
