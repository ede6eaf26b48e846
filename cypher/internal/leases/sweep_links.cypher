// Delete some links of loads that are not published. How many?
// Parameters: $loads, $size
MATCH ()-[e:DERIVED_FROM]->() USING INDEX SEEK e:DERIVED_FROM(link) WHERE e.link IN $loads
WITH e LIMIT $size
DELETE e
RETURN count(*)
