// What is stored of these plans? A field has no id, so it is known by its `links`.
// Parameters: $ids
UNWIND $ids AS id
MATCH (p:Plan {id: id})
RETURN id, [['node', properties(p)]]
  + [(p)-[:HAS_OPERATION]->(o:Operation) | ['operation', o.position, o {.*,
      links: [(o)-[:FOLLOWS]->(earlier) | ['FOLLOWS', earlier.position]],
      fields: COUNT { (o)-[:CONSUMES|PRODUCES|YIELDS]->() }}]]
  + [(p)-[:HAS_STEP]->(s:Step) | ['step', s.position, s {.*,
      links: [(s)-[:COMBINES]->(o) | ['COMBINES', o.position]]}]]
  + [(p)-[:_HAS_FIELD]->(f:Field) | ['field', f.name, f {.*,
      links: [(f)<-[e:CONSUMES|PRODUCES|YIELDS]-(o) | [type(e), o.position, e.position]]
        + [(f)-[:COMPUTED_FROM]->(source) | ['COMPUTED_FROM', source.name]]}]] AS items
