// Which runs of this job were known by then, newest first?
// Parameters: $job, $at, $limit
MATCH (s:_Statement {job: $job})
MATCH (f:_Fact) USING INDEX SEEK f:_Fact(statement, at, run)
WHERE f.statement = s.id AND f.at <= $at AND f.run IS NOT NULL
WITH s.subject AS run, s.source IS NOT NULL AS declared, max(f.at) AS at
ORDER BY at DESC, run
WITH declared, collect(run) AS runs
RETURN declared, size(runs) AS count, CASE WHEN declared THEN runs ELSE runs[..$limit] END AS runs
