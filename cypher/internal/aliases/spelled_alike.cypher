// Which of these canonical spellings have several names?
// Parameters: $spellings
UNWIND $spellings AS spelling
MATCH (n:Name {_spelling: spelling})
WITH spelling, collect([n.namespace, n.name, n.id]) AS names WHERE size(names) > 1
RETURN spelling, names
