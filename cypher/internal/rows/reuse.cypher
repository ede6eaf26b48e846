// Note that this ingest's run read or wrote the very rows of these earlier batches.
// Parameters: $ingest, $batches
MATCH (i:_Ingest {id: $ingest})
UNWIND $batches AS id
MATCH (b:Batch {id: id})
CREATE (i)-[:_REUSES]->(b)
