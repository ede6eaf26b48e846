// See that those of these loads that have rows, and no others, are batches.
// Parameters: $ids
UNWIND $ids AS id
MATCH (l:Load {id: id})
REMOVE l:Batch
WITH l WHERE l.kind = 'rows'
SET l:Batch
