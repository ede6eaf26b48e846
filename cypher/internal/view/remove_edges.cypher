// Remove the lineage into these datasets. Which columns outside any schema did it come from?
// Parameters: $ids
UNWIND $ids AS id
MATCH (d:Dataset {id: id})-[:HAS_COLUMN*0..1]->()-[e:DERIVED_FROM|INFLUENCED_BY]->(source)
USING INDEX SEEK d:Dataset(id)
DELETE e
WITH DISTINCT source WHERE source:Column AND source.position IS NULL
RETURN source.id
