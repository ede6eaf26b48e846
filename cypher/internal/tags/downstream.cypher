// Which columns do these columns' values reach with no masking on the way?
// Parameters: $ids
UNWIND $ids AS id
MATCH (start:Column {id: id})
MATCH path = (start)<-[:DERIVED_FROM*0..]-(column)
WHERE all(e IN relationships(path) WHERE e.masking IS NULL)
RETURN DISTINCT column.id
