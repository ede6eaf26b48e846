// What is stored of these runs?
// Parameters: $ids
UNWIND $ids AS id
MATCH (r:Run {_key: id})
RETURN id, [['node', properties(r)]]
  + [(r)<-[e:HAS_RUN]-(j) | ['HAS_RUN', CASE WHEN j:Job THEN j.id END, properties(e)]]
  + COLLECT {
    MATCH (r)-[e:READ|WROTE|EXECUTED|PART_OF]->(far)
    RETURN [type(e), CASE WHEN far:Run THEN far._key WHEN far:Version|Plan THEN far.id END,
            properties(e)]
  } AS items
