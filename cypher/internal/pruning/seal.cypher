// Note that after this prune these ingests cannot be undone. Which of them have been already?
// Parameters: $ingests, $prune
UNWIND $ingests AS id
MATCH (i:_Ingest {id: id})
SET i.pruned = coalesce(i.pruned, $prune)
WITH i WHERE i.undone IS NOT NULL
RETURN i.id
