// Remove the reads that were bound by time, and that a version which came or went may concern.
// Which were they?
// Parameters: $datasets, $loosened
CALL () {
  UNWIND $loosened AS id
  MATCH (v:Version {id: id}) WHERE v._at IS NULL AND NOT id STARTS WITH 'u'
  RETURN v, null AS since
  UNION ALL
  UNWIND $datasets AS dataset
  UNWIND dataset.names AS name
  MATCH (v:Version) USING INDEX SEEK v:Version(_name, _at)
  WHERE v._name = name AND v._at >= dataset.since
  RETURN v, dataset.since AS since
  UNION ALL
  UNWIND $datasets AS dataset
  WITH dataset, COLLECT {
    UNWIND dataset.names AS name
    CALL (name, dataset) {
      MATCH (v:Version) USING INDEX SEEK v:Version(_name, _at)
      WHERE v._name = name AND v._at < dataset.since
      RETURN v._at AS at ORDER BY v._name DESC, v._at DESC LIMIT 1
    }
    MATCH (v:Version {_name: name, _at: at}) USING INDEX SEEK v:Version(_name, _at)
    RETURN v
  } AS before
  WITH dataset, CASE before WHEN [] THEN COLLECT {
    UNWIND dataset.unseen AS id MATCH (v:Version {id: id}) RETURN v
  } ELSE before END AS versions
  UNWIND versions AS v
  RETURN v, dataset.since AS since
}
MATCH (v)<-[e:READ]-(r) WHERE e._at >= coalesce(since, e._at)
WITH DISTINCT e, r._key AS run, properties(e) AS use, v.id AS version
WITH collect([e, run, use, version]) AS found
UNWIND found AS each
WITH each[0] AS e, each
DELETE e
RETURN each[1] AS run, each[2] AS use, each[3] AS version
