// Publish these loads.
// Parameters: $items
UNWIND $items AS item
CREATE (l:Load) SET l = item
WITH l WHERE l.kind = 'rows'
SET l:Batch
