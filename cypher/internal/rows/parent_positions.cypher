// At which positions of a batch are this row's direct parents, by the link load that says so?
// Parameters: $handle, $batch
MATCH (near) WHERE elementId(near) = $handle
MATCH (near)-[e:DERIVED_FROM]->(far:Row) WHERE far._batch = $batch
RETURN e.link AS link, collect(far._position) AS positions
