// Which versions of these datasets could a read have met? Each span is [dataset, names, from, to].
// Parameters: $spans
UNWIND $spans AS span
UNWIND span[1] AS name
WITH span, name, span[2] AS first, span[3] AS last
WITH span, name, last, coalesce(head(COLLECT {
  MATCH (v:Version) USING INDEX SEEK v:Version(_name, _at) WHERE v._name = name AND v._at <= first
  RETURN v._at ORDER BY v._name DESC, v._at DESC LIMIT 1
}), first) AS first
MATCH (v:Version) USING INDEX SEEK v:Version(_name, _at)
WHERE v._name = name AND first <= v._at <= last
RETURN span[0] AS dataset, collect([v._at, v.id]) AS versions
