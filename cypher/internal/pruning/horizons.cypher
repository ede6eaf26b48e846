// From when is the history of these names and jobs complete, and how late was the last that went?
// Parameters: $subjects
UNWIND $subjects AS subject
MATCH (h:_Horizon {subject: subject})
RETURN subject, h.at AS at, h.removed AS removed
