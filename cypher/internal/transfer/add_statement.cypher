// Store those of these statements that the catalog lacks.
// Parameters: $items
UNWIND $items AS item
MERGE (s:_Statement {id: item.id})
ON CREATE SET s = item
