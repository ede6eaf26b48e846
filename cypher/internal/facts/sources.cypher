// Which sources have ever spoken of these subjects?
// Parameters: $subjects
UNWIND $subjects AS subject
MATCH (s:_Statement {subject: subject}) WHERE s.source IS NOT NULL
RETURN DISTINCT s.source
