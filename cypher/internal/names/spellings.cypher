// Which datasets do these names stand for, and what are all their names?
// Parameters: $ids
UNWIND $ids AS id
MATCH (given:Name {id: id})
WITH DISTINCT given._dataset AS dataset
MATCH (n:Name {_dataset: dataset})
RETURN dataset, collect([n.namespace, n.name]) AS names
