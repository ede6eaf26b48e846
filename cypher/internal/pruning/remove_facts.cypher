// Remove the facts that these ingests stated outside any source. Which statements did they make?
// Parameters: $ingests
UNWIND $ingests AS ingest
MATCH (f:_Fact {ingest: ingest})
WITH f, f.statement AS id
WHERE EXISTS { MATCH (s:_Statement {id: id}) WHERE s.source IS NULL }
WITH f, [id, f.content] AS key
DELETE f
RETURN DISTINCT key
