// Which stories need one of these?
// Parameters: $ids
UNWIND $ids AS id
MATCH (s:_Story {needs: id})
RETURN s.id
