// What is known of these columns? One record, since the driver's cost is by the record.
// Parameters: $ids
UNWIND $ids AS id
MATCH (c:Column {id: id})
RETURN collect(properties(c))
