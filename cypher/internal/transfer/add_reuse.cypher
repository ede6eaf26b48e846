// Note which earlier batches these ingests' runs took over.
// Parameters: $items
UNWIND $items AS item
MATCH (i:_Ingest {id: item.ingest})
MATCH (b:Batch {id: item.batch})
CREATE (i)-[:_REUSES]->(b)
