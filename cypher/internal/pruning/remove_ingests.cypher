// Remove those of these ingests of which nothing is left.
// Parameters: $ingests
UNWIND $ingests AS id
MATCH (i:_Ingest {id: id}) USING INDEX SEEK i:_Ingest(id)
WHERE NOT EXISTS { MATCH (:_Message {ingest: id}) } AND NOT EXISTS { MATCH (:_Fact {ingest: id}) }
  AND NOT EXISTS { MATCH (:_Revision {ingest: id}) } AND NOT EXISTS { MATCH (:Load {ingest: id}) }
WITH i, COLLECT { MATCH (r:_Repeats {ingest: id}) RETURN r } AS repeats
WHERE none(r IN repeats WHERE EXISTS { UNWIND r.ids AS key MATCH (:_Message {id: key}) })
FOREACH (r IN repeats | DELETE r)
DETACH DELETE i
