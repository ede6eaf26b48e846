// Does an ingest of links or discards stand without its load? It reads every ingest.
// The links of a repair are left out, since they can be inferred again.
// Parameters: none
RETURN EXISTS {
  MATCH (i:_Ingest) WHERE i.kind IN ['link', 'discard'] AND i.undone IS NULL AND i.pruned IS NULL
    AND NOT EXISTS { MATCH (:Load {ingest: i.id}) }
}
