// Which of these sources, stories, loads and ingests, each [id, time], does the catalog have too?
// For a story it gives the ingests of its messages.
// Parameters: $sources, $stories, $loads, $ingests
RETURN [id IN $sources WHERE EXISTS { MATCH (:_Revision {source: id}) }] AS sources,
       [id IN $stories WHERE EXISTS { MATCH (:_Story {id: id}) } | COLLECT {
         WITH id + ':' AS prefix
         MATCH (m:_Message) WHERE m.id STARTS WITH prefix RETURN DISTINCT m.ingest
       }] AS stories,
       [id IN $loads WHERE EXISTS { MATCH (:Load {id: id}) }] AS loads,
       [e IN $ingests WHERE EXISTS { MATCH (:_Ingest {id: e[0], ingested: e[1]}) }] AS ingests
