// Store those of these statements in lanes that the catalog lacks.
// Parameters: $items
UNWIND $items AS item
MERGE (b:_Body {id: item.id})
ON CREATE SET b = item
