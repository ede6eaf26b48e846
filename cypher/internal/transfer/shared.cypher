// Which of these sources, stories and ingests, each [id, time], does the catalog have too?
// Parameters: $sources, $stories, $ingests
RETURN [id IN $sources WHERE EXISTS { MATCH (:_Revision {source: id}) }] AS sources,
       [id IN $stories WHERE EXISTS { MATCH (:_Story {id: id}) }] AS stories,
       [e IN $ingests WHERE EXISTS { MATCH (:_Ingest {id: e[0], ingested: e[1]}) }] AS ingests
