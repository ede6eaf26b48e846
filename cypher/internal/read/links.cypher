// Which jobs join these datasets to which others, and which access them? One record, in few words.
// Parameters: $ids
UNWIND $ids AS id
MATCH (d:Dataset {id: id}) USING INDEX SEEK d:Dataset(id)
RETURN collect([
  id,
  [(d)-[e:DERIVED_FROM]->(source) | [e._job, source.id, e.basis, e.exact]],
  [(d)<-[e:DERIVED_FROM]-(target) | [e._job, target.id, e.basis, e.exact]],
  [(d)<-[a:ACCESSES]-(job) | [job.id, a.access]]
])
