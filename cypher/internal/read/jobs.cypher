// What is known of these jobs?
// Parameters: $ids
UNWIND $ids AS id
MATCH (j:Job {id: id}) USING INDEX SEEK j:Job(id)
RETURN j {.id, .namespace, .name, .description, .owners, .tags, .kind, ._gaps}
