// Set the names, gaps and columns of these datasets. Which columns are now in no schema?
// Those stay for the moment, since an edge from elsewhere may still refer to them.
// Parameters: $datasets
UNWIND $datasets AS dataset
MATCH (d:Dataset {id: dataset.id})
CALL (d) { MATCH (d)<-[old:NAMES]-() DELETE old }
CALL (d) { MATCH (d)-[:HAS_GAP]->(old) DETACH DELETE old }
CALL (d, dataset) {
  UNWIND dataset.names AS id
  MATCH (n:Name {id: id})
  CREATE (n)-[:NAMES]->(d)
}
FOREACH (gap IN dataset.gaps | CREATE (d)-[:HAS_GAP]->(g:Gap) SET g = gap)
WITH d, dataset, [column IN dataset.columns | column.id] AS kept
WITH d, dataset, [(d)-[:HAS_COLUMN]->(c) WHERE NOT c.id IN kept | c] AS strays
FOREACH (c IN strays | SET c = {id: c.id, name: c.name, tags: [], declared: false, generated: false})
FOREACH (column IN dataset.columns |
  MERGE (c:Column {id: column.id})
  SET c = column
  MERGE (d)-[:HAS_COLUMN]->(c)
)
WITH strays
UNWIND strays AS stray
RETURN stray.id
