// How many direct parents has this row in a batch, by the link load that says so, and where?
// Of each load, it gives at most $most positions.
// Parameters: $handle, $batch, $most
MATCH (near) WHERE elementId(near) = $handle
MATCH (near)-[e:DERIVED_FROM]->(far:Row) WHERE far._batch = $batch
WITH e.link AS link, collect(DISTINCT far._position) AS positions
RETURN link, size(positions) AS count, positions[..$most] AS positions
