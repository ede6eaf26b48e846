// Say more of what this ingest holds.
// Parameters: $ingest, $what
MATCH (i:_Ingest {id: $ingest}) SET i.what = i.what + $what
