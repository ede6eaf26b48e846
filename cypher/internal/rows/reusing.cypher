// Which ingests' runs took over a batch of this ingest?
// Parameters: $ingest
MATCH (l:Load {ingest: $ingest})<-[:_REUSES]-(i) USING INDEX SEEK l:Load(ingest)
RETURN DISTINCT i.id ORDER BY i.id DESC
