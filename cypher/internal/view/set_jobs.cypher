// Create or update these jobs. Whose relationships have changed?
// Parameters: $jobs
UNWIND $jobs AS job
MERGE (j:Job {id: job.id})
WITH j, job, coalesce(j._edges <> job._edges, true) AS changed
SET j += job
WITH j WHERE changed
RETURN j.id
