// What is known of these datasets?
// Parameters: $ids
UNWIND $ids AS id
MATCH (d:Dataset {id: id}) USING INDEX SEEK d:Dataset(id)
RETURN collect([
  d {.id, .namespace, .name, .description, .owners, .tags, .has_schema, .generated,
     .dropped, .stops, .key, ._foreign_keys, ._occasions, ._aliases},
  [(d)-[:HAS_GAP]->(g) | properties(g)]
])
