// Which jobs have this name, or which runs this id?
// Parameters: $kind, $label
MATCH (s:_Statement {kind: $kind, label: $label}) RETURN DISTINCT s.subject
