// Store these as nodes with this label.
// Parameters: $label, $items
UNWIND $items AS item
CREATE (n:$($label)) SET n = item
