// Under which of these names were rows loaded?
// Parameters: $names
UNWIND $names AS name
WITH name WHERE EXISTS {
  MATCH (b:Batch) USING INDEX SEEK b:Batch(_name, ingest)
  WHERE b._name = name AND b.ingest IS NOT NULL
}
RETURN name
