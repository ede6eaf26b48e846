// Which keys of this load matched no row, and which rows carry them? An upsert can mend one:
// `upserts` gives those that came after each batch.
// Parameters: $load, $upserts, $limit
MATCH (g:Gap {load: $load}) WHERE g.code = 'dangling_pointer'
WITH g, head([(g)<-[:HAS_GAP]-(r) | r]) AS r
WHERE NOT EXISTS {
  UNWIND $upserts[coalesce(r._batch, '')] AS upsert MATCH (:Row {_batch: upsert, _key: r._key})
}
WITH g, r ORDER BY g.line, g.dataset, g.key
WITH collect([g, r]) AS found
RETURN size(found) AS count,
       [each IN found[..$limit] | [each[0].dataset, each[0].key, each[0].line, each[1]._batch, each[1]._key]] AS first
