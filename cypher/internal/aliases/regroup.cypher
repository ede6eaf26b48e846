// Note which dataset each of these names now stands for.
// Parameters: $datasets
UNWIND keys($datasets) AS id
MATCH (n:Name {id: id}) SET n._dataset = $datasets[id]
