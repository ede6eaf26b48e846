// Store these horizons. Where a subject has one already, the later of each time holds.
// Parameters: $items
UNWIND $items AS item
MERGE (h:_Horizon {subject: item.subject})
WITH h, item, h.at AS at, h.removed AS removed
SET h += item
SET h.at = CASE WHEN at > h.at THEN at ELSE h.at END,
    h.removed = CASE WHEN removed > h.removed THEN removed ELSE h.removed END
