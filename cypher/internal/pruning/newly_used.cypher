// Has an ingest after this one pointed into one of these batches, or taken it over?
// Parameters: $batches, $ingest
UNWIND $batches AS id
MATCH (:Batch {id: id})<-[:_TOUCHES|_REUSES]-(user)
WHERE coalesce(user.ingest, user.id) > $ingest
RETURN id LIMIT 1
