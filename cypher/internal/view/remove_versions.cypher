// Remove those of these versions that no run reads or writes.
// Parameters: $ids
UNWIND $ids AS id
MATCH (v:Version {id: id}) WHERE NOT EXISTS { (v)<-[:READ|WROTE]-() }
SET v = {} DETACH DELETE v
