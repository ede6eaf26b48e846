// Are the new indexes ready?
// Parameters: none
CALL db.awaitIndexes(300)
