// Delete some links of a load that is not published. How many?
// Parameters: $load, $size
MATCH ()-[e:DERIVED_FROM]->() USING INDEX SEEK e:DERIVED_FROM(link) WHERE e.link = $load
WITH e LIMIT $size
DELETE e
RETURN count(*)
