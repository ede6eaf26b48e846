// Which ingests' runs took over a batch of this ingest?
// Parameters: $ingest
MATCH (:Load {ingest: $ingest})<-[:_REUSES]-(i)
RETURN DISTINCT i.id ORDER BY i.id DESC
