// Stage discards, each [the row's element id, the reason, whether its key was unique].
// Parameters: $gaps, $discards, $who
FOREACH (gap IN $gaps | CREATE (g:Gap) SET g = gap)
WITH 1 AS once
UNWIND $discards AS discard
MATCH (r) WHERE elementId(r) = discard[0]
CREATE (r)-[:HAS_DISCARD]->(d:Discard {reason: discard[1], exact: discard[2]}) SET d += $who
