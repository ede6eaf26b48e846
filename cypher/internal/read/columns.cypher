// What is known of these columns? One record, since the driver's cost is by the record.
// Parameters: $ids
UNWIND $ids AS id
MATCH (c:Column {id: id}) USING INDEX SEEK c:Column(id)
RETURN collect(properties(c))
