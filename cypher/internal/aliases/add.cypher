// Say that one name is, or is no longer, another name for a dataset.
// Parameters: $other, $preferred, $ingest, $removed
MATCH (other:Name {id: $other})
MATCH (preferred:Name {id: $preferred})
CREATE (other)-[:_ALIAS {why: 'given', ingest: $ingest, removed: $removed}]->(preferred)
