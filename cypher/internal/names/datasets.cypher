// Which datasets has the catalog ever known?
// Parameters: none
MATCH (n:Name) RETURN DISTINCT n._dataset
