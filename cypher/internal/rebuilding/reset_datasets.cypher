// Store these datasets, each once and with just these properties, and with no column of another's.
// Parameters: $datasets
UNWIND $datasets AS dataset
MERGE (d:Dataset {id: dataset.id})
SET d = dataset
WITH dataset, d ORDER BY COUNT { (d)--() } DESC
WITH dataset, collect(d) AS copies
FOREACH (copy IN tail(copies) | SET copy = {} DETACH DELETE copy)
WITH head(copies) AS d
MATCH (d)-[e:CURRENT|HAS_COLUMN]->(far)
WITH d, far, collect(e) AS links
WITH links, far:Column AND far.id STARTS WITH d.id + '.' AND far.name IS NOT NULL AS own
FOREACH (e IN CASE WHEN own THEN tail(links) ELSE links END | DELETE e)
