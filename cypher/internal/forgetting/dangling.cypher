// Which keys were sought in these batches, of a dataset with these names, and matched no row?
// With each gap go the rows whose own pointer it was.
// Parameters: $batches, $names
UNWIND $batches AS id
MATCH (b:Batch {id: id})<-[:_TOUCHES]-(l) USING INDEX SEEK b:Batch(id) WHERE l.dangling > 0
WITH DISTINCT l
MATCH (g:Gap {load: l.id}) WHERE g.dataset IN $names
RETURN [elementId(g), properties(g), [(g)<-[:HAS_GAP]-(r) WHERE r._batch = l.id | elementId(r)]]
