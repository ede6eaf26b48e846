// Which jobs access these datasets, or refer to these columns?
// Parameters: $datasets, $columns
UNWIND $datasets AS id
MATCH (n:Dataset {id: id})<-[a:ACCESSES]-(j) USING INDEX SEEK n:Dataset(id)
RETURN j.id AS job, id AS node, a.access AS access
UNION ALL
UNWIND $columns AS id
MATCH (n:Column {id: id})<-[:USES]-(j) USING INDEX SEEK n:Column(id)
RETURN j.id AS job, id AS node, 'uses' AS access
