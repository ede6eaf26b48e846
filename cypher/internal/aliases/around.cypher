// What was ever said of aliases among the names that these were ever joined to?
// Parameters: $names
UNWIND $names AS id
MATCH (:Name {id: id})-[:_ALIAS*0..]-(other:Name)
WITH DISTINCT other
MATCH (other)-[said:_ALIAS]->(preferred:Name)
RETURN [other.namespace, other.name] AS other, [preferred.namespace, preferred.name] AS preferred,
       coalesce(said.ingest, 0) AS ingest, said.why AS why, said.removed AS removed
