// Create or update these datasets.
// Parameters: $datasets
UNWIND $datasets AS dataset
MERGE (d:Dataset {id: dataset.id})
SET d += dataset
