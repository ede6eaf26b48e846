// What was ever said of aliases?
// Parameters: none
MATCH (other:Name)-[said:_ALIAS]->(preferred:Name)
RETURN [other.namespace, other.name] AS other, [preferred.namespace, preferred.name] AS preferred,
       coalesce(said.ingest, 0) AS ingest, said.why AS why, said.removed AS removed
