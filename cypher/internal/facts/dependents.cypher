// Which datasets and jobs have statements that mention these datasets, under any name?
// Parameters: $datasets
UNWIND $datasets AS dataset
MATCH (:Name {_dataset: dataset})<-[:_MENTIONS]-(s:_Statement)
RETURN DISTINCT dataset, s.subject AS subject
