// Note that an ingest also holds these messages, which earlier ones stored.
// Parameters: $ids, $ingest
CREATE (:_Repeats {ingest: $ingest, ids: $ids})
