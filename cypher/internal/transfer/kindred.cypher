// Which names stand for the same datasets as those with these spellings, and do they have rows?
// Parameters: $spellings
UNWIND $spellings AS spelling
MATCH (alike:Name {_spelling: spelling})
WITH DISTINCT alike._dataset AS dataset
MATCH (n:Name {_dataset: dataset})
RETURN n.id AS id, n.name AS name, EXISTS {
  MATCH (b:Batch) USING INDEX SEEK b:Batch(_name, ingest) WHERE b._name = n.id AND b.ingest > 0
} AS loaded
