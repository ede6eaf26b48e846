// Has an ingest after this one pointed into one of these batches, or taken it over?
// Parameters: $batches, $ingest
UNWIND $batches AS id
MATCH (b:Batch {id: id})<-[:_TOUCHES|_REUSES]-(user) USING INDEX SEEK b:Batch(id)
WHERE coalesce(user.ingest, user.id) > $ingest
RETURN id LIMIT 1
