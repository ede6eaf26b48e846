// Which names have jobs had?
// Parameters: none
MATCH (s:_Statement) WHERE s.kind = 'job' AND s.label IS NOT NULL
RETURN DISTINCT s.subject AS subject, s.label AS label
