// Move these horizons forward. Each is [subject, namespace, at, removed].
// Parameters: $horizons
UNWIND $horizons AS each
MERGE (h:_Horizon {subject: each[0]})
SET h.namespace = coalesce(each[1], h.namespace),
    h.at = CASE WHEN h.at > each[2] THEN h.at ELSE each[2] END,
    h.removed = CASE WHEN h.removed > each[3] THEN h.removed ELSE each[3] END
