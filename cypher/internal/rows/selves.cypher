// Which rows of other versions are the same as these, and have something that points at them?
// Parameters: $handles
UNWIND $handles AS handle
MATCH (r) WHERE elementId(r) = handle
MATCH (r)-[:DERIVED_FROM|_SAME {copy: true}]->(first)
UNWIND [first] + [(first)<-[:DERIVED_FROM|_SAME {copy: true}]-(other) | other] AS self
WITH DISTINCT self
WHERE EXISTS { (self)<-[e:DERIVED_FROM|INFLUENCED_BY|ORIGINATES_FROM]-() WHERE e.copy IS NULL }
RETURN [self._batch, self._position, self._key, elementId(self)]
