// Store these jobs, each once and with just these properties.
// Parameters: $jobs
UNWIND $jobs AS job
MERGE (j:Job {id: job.id})
SET j = job
WITH job, j ORDER BY COUNT { (j)--() } DESC
WITH job, collect(j) AS copies
FOREACH (copy IN tail(copies) | SET copy = {} DETACH DELETE copy)
