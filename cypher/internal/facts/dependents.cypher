// Which datasets and jobs have statements that mention these datasets, under any name?
// Parameters: $datasets
UNWIND $datasets AS dataset
MATCH (n:Name {_dataset: dataset})<-[:_MENTIONS]-(s:_Statement) USING INDEX SEEK n:Name(_dataset)
RETURN DISTINCT dataset, s.subject AS subject
