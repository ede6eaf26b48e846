// Which datasets do these jobs access, and how?
// Parameters: $ids
UNWIND $ids AS id
MATCH (j:Job {id: id}) USING INDEX SEEK j:Job(id)
RETURN collect([id, [(j)-[a:ACCESSES]->(d) | [d.id, a.access]]])
