// Where several columns have one of these ids, remove all but the best connected.
// Parameters: $ids
UNWIND $ids AS id
MATCH (c:Column {id: id})
WITH id, c ORDER BY COUNT { (c)--() } DESC
WITH id, collect(c) AS copies
FOREACH (copy IN tail(copies) | SET copy = {} DETACH DELETE copy)
