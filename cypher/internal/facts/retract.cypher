// Remove one fact like each of these. Each is [statement, content, time, run].
// Parameters: $facts
UNWIND $facts AS fact
WITH fact, count(*) AS times
MATCH (f:_Fact {statement: fact[0], at: fact[2], run: fact[3]})
USING INDEX SEEK f:_Fact(statement, at, run)
WHERE f.ingest IS NULL AND coalesce(f.content, '') = coalesce(fact[1], '')
WITH fact, times, collect(f) AS alike
FOREACH (f IN alike[..times] | DELETE f)
