// Which datasets do these jobs access, and how?
// Parameters: $ids
UNWIND $ids AS id
MATCH (j:Job {id: id})
RETURN collect([id, [(j)-[a:ACCESSES]->(d) | [d.id, a.access]]])
