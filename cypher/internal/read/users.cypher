// Which jobs access these datasets, or refer to these columns?
// Parameters: $datasets, $columns
UNWIND $datasets AS id
MATCH (:Dataset {id: id})<-[a:ACCESSES]-(j)
RETURN j.id AS job, id AS node, a.access AS access
UNION ALL
UNWIND $columns AS id
MATCH (:Column {id: id})<-[:USES]-(j)
RETURN j.id AS job, id AS node, 'uses' AS access
