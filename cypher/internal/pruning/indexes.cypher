// Which indexes does pruning need?
// Parameters: none
CREATE INDEX horizon_subject IF NOT EXISTS FOR (n:_Horizon) ON (n.subject);
CREATE INDEX horizon_time IF NOT EXISTS FOR (n:_Horizon) ON (n.at);
