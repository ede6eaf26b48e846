// Remember that this ingest was undone.
// Parameters: $ingest, $now
MATCH (i:_Ingest {id: $ingest}) SET i.undone = $now
FOREACH (reuse IN [(i)-[e:_REUSES]->() | e] | DELETE reuse)
