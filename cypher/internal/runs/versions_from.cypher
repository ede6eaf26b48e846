// Which are the next versions under these names, who wrote each, and who had read it by then?
// It gives about $limit of them, and never splits those of one moment.
// Parameters: $names, $since, $at, $limit
UNWIND $names AS name
CALL (name) {
  MATCH (v:Version) USING INDEX SEEK v:Version(_name, _at)
  WHERE v._name = name AND $since <= v._at <= $at
  RETURN v ORDER BY v._name, v._at LIMIT $limit
}
WITH v._at AS at ORDER BY at LIMIT $limit
WITH max(at) AS until
UNWIND $names AS name
MATCH (v:Version) USING INDEX SEEK v:Version(_name, _at)
WHERE v._name = name AND $since <= v._at <= until
MATCH (v)<-[w:WROTE]-(writer:Run)
RETURN v._at AS at, writer._key AS key, writer.id AS run, coalesce(w.partitions, []) AS partitions,
       writer.started AS started, [(writer)-[:PART_OF]->(p) | p._key][0] AS parent,
       coalesce(w.mode = 'overwrite', false)
         OR EXISTS { (v)-[:ADDED]->(b) WHERE b.mode = 'replace' } AS overwrites,
       [(v)<-[read:READ]-(r:Run)
        WHERE NOT r.state IN ['declared', 'failed', 'aborted'] AND coalesce(read._at, v._at) <= $at
        | [r._key, coalesce(read.partitions, [])]] AS readers
ORDER BY at, key
