// Unsay what this ingest said of aliases. Which names did it concern?
// Parameters: $ingest
MATCH (other:Name)-[said:_ALIAS {ingest: $ingest}]->(preferred:Name)
DELETE said
WITH other, preferred
UNWIND [other.id, preferred.id] AS id
RETURN id
