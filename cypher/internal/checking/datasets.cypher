// What is stored of these datasets? A column in no schema that something refers to is a `stray`.
// Parameters: $ids
UNWIND $ids AS id
MATCH (d:Dataset {id: id})
RETURN id, [['node', properties(d)]]
  + [(d)<-[e:NAMES]-(n) | ['NAMES', CASE WHEN n:Name THEN n.id END, properties(e)]]
  + [(d)-[:HAS_GAP]->(g:Gap) | ['gap', g.code, properties(g)]]
  + [(d)-[e:CURRENT]->(b) | ['CURRENT', b.id, properties(e)]]
  + COLLECT {
    MATCH (d)-[:HAS_COLUMN]->(c)
    WITH c, c.position IS NULL AND EXISTS { (c)<-[:DERIVED_FROM|INFLUENCED_BY|USES]-() } AS stray
    RETURN [CASE WHEN NOT c:Column THEN 'HAS_COLUMN' WHEN stray THEN 'stray' ELSE 'column' END,
            c.name, properties(c)]
  }
  + COLLECT {
    MATCH (d)-[:HAS_COLUMN*0..1]->(target)-[e:DERIVED_FROM|INFLUENCED_BY]->(source)
    RETURN [type(e), target.id, CASE WHEN source:Dataset|Column THEN source.id END, properties(e)]
  } AS items
