// What do the rows at these places hold? A place is a batch with some positions.
// Parameters: $places
UNWIND $places AS place
UNWIND place[1] AS position
MATCH (r:Row {_batch: place[0], _position: position}) USING INDEX SEEK r:Row(_batch, _position)
RETURN collect([elementId(r), properties(r)])
