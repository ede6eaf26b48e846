// Which of these rows are forgotten?
// Parameters: $handles
UNWIND $handles AS handle
MATCH (r) WHERE elementId(r) = handle AND r._forgotten
RETURN handle
