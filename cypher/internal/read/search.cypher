// Which datasets, columns and jobs have this text in a name, tag, owner or description?
// Parameters: $text
RETURN COLLECT { MATCH (n:Dataset) WHERE n._search CONTAINS $text RETURN n.id } AS datasets,
       COLLECT { MATCH (n:Column) WHERE n._search CONTAINS $text RETURN n.id } AS columns,
       COLLECT { MATCH (n:Job) WHERE n._search CONTAINS $text RETURN n.id } AS jobs
