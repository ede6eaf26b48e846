// Make sure of the columns that lineage refers to although no schema lists them.
// Parameters: $columns
UNWIND $columns AS column
MATCH (d:Dataset {id: column[0]})
MERGE (c:Column {id: column[1].id})
ON CREATE SET c = column[1]
MERGE (d)-[:HAS_COLUMN]->(c)
