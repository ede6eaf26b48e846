// Which constraints and indexes does a catalog have?
// Parameters: none
CREATE CONSTRAINT catalog_product IF NOT EXISTS FOR (n:Catalog) REQUIRE n.product IS UNIQUE;
CREATE CONSTRAINT lease_key IF NOT EXISTS FOR (n:_Lease) REQUIRE n.key IS UNIQUE;
CREATE INDEX lease_token IF NOT EXISTS FOR (n:_Lease) ON (n.token);

// Publishing holds the catalog's lock, so what it writes needs no constraint to stay unique.
CREATE INDEX ingest_id IF NOT EXISTS FOR (n:_Ingest) ON (n.id);
CREATE INDEX revision_source IF NOT EXISTS FOR (n:_Revision) ON (n.source);
CREATE INDEX revision_path IF NOT EXISTS FOR (n:_Revision) ON (n.path);
CREATE INDEX revision_ingest IF NOT EXISTS FOR (n:_Revision) ON (n.ingest);
CREATE INDEX revision_script IF NOT EXISTS FOR (n:_Revision) ON (n.script);
CREATE INDEX statement_id IF NOT EXISTS FOR (n:_Statement) ON (n.id);
CREATE INDEX statement_subject IF NOT EXISTS FOR (n:_Statement) ON (n.subject);
CREATE INDEX statement_label IF NOT EXISTS FOR (n:_Statement) ON (n.kind, n.label);
CREATE INDEX statement_job IF NOT EXISTS FOR (n:_Statement) ON (n.job);
CREATE INDEX fact_time IF NOT EXISTS FOR (n:_Fact) ON (n.statement, n.at, n.run);
CREATE INDEX fact_ingest IF NOT EXISTS FOR (n:_Fact) ON (n.ingest);
CREATE INDEX body_id IF NOT EXISTS FOR (n:_Body) ON (n.id);
CREATE INDEX message_id IF NOT EXISTS FOR (n:_Message) ON (n.id);
CREATE INDEX message_ingest IF NOT EXISTS FOR (n:_Message) ON (n.ingest);
CREATE INDEX repeats_ingest IF NOT EXISTS FOR (n:_Repeats) ON (n.ingest);
CREATE INDEX story_id IF NOT EXISTS FOR (n:_Story) ON (n.id);
CREATE INDEX story_needs IF NOT EXISTS FOR (n:_Story) ON (n.needs);

CREATE INDEX name_id IF NOT EXISTS FOR (n:Name) ON (n.id);
CREATE INDEX name_prefix IF NOT EXISTS FOR (n:Name) ON (n.prefix);
CREATE INDEX name_tail IF NOT EXISTS FOR (n:Name) ON (n._tail);
CREATE INDEX name_dataset IF NOT EXISTS FOR (n:Name) ON (n._dataset);
CREATE INDEX name_spelling IF NOT EXISTS FOR (n:Name) ON (n._spelling);
CREATE INDEX name_namespace IF NOT EXISTS FOR (n:Name) ON (n._namespace);
CREATE INDEX alias_ingest IF NOT EXISTS FOR ()-[e:_ALIAS]-() ON (e.ingest);
CREATE INDEX dataset_id IF NOT EXISTS FOR (n:Dataset) ON (n.id);
CREATE INDEX column_id IF NOT EXISTS FOR (n:Column) ON (n.id);
CREATE INDEX job_id IF NOT EXISTS FOR (n:Job) ON (n.id);
CREATE INDEX run_id IF NOT EXISTS FOR (n:Run) ON (n.id);
CREATE INDEX run_key IF NOT EXISTS FOR (n:Run) ON (n._key);
CREATE INDEX run_began IF NOT EXISTS FOR (n:Run) ON (n._began);
CREATE INDEX run_failed IF NOT EXISTS FOR (n:Run) ON (n._failed);
CREATE INDEX dataset_updated IF NOT EXISTS FOR (n:Dataset) ON (n._updated);
CREATE INDEX dataset_failed IF NOT EXISTS FOR (n:Dataset) ON (n._failed);
CREATE INDEX dataset_gaps IF NOT EXISTS FOR (n:Dataset) ON (n._has_gaps);
CREATE INDEX job_gaps IF NOT EXISTS FOR (n:Job) ON (n._has_gaps);
CREATE INDEX plan_id IF NOT EXISTS FOR (n:Plan) ON (n.id);
CREATE INDEX version_id IF NOT EXISTS FOR (n:Version) ON (n.id);
CREATE INDEX version_name IF NOT EXISTS FOR (n:Version) ON (n._name);
CREATE INDEX version_time IF NOT EXISTS FOR (n:Version) ON (n._name, n._at);
CREATE TEXT INDEX dataset_search IF NOT EXISTS FOR (n:Dataset) ON (n._search);
CREATE TEXT INDEX column_search IF NOT EXISTS FOR (n:Column) ON (n._search);
CREATE TEXT INDEX job_search IF NOT EXISTS FOR (n:Job) ON (n._search);

CREATE INDEX load_id IF NOT EXISTS FOR (n:Load) ON (n.id);
CREATE INDEX load_ingest IF NOT EXISTS FOR (n:Load) ON (n.ingest);
CREATE INDEX load_job IF NOT EXISTS FOR (n:Load) ON (n._job, n.ingest);
CREATE INDEX batch_id IF NOT EXISTS FOR (n:Batch) ON (n.id);
CREATE INDEX batch_name IF NOT EXISTS FOR (n:Batch) ON (n._name, n.ingest);
CREATE INDEX row_key IF NOT EXISTS FOR (n:Row) ON (n._batch, n._key);
CREATE INDEX row_position IF NOT EXISTS FOR (n:Row) ON (n._batch, n._position);
CREATE INDEX row_series IF NOT EXISTS FOR (n:Row) ON (n._series, n._key);
CREATE INDEX row_set_id IF NOT EXISTS FOR (n:RowSet) ON (n.id);
CREATE INDEX row_set_load IF NOT EXISTS FOR (n:RowSet) ON (n.load);
CREATE INDEX gap_load IF NOT EXISTS FOR (n:Gap) ON (n.load);
CREATE INDEX discard_load IF NOT EXISTS FOR (n:Discard) ON (n.load);
CREATE INDEX generated_load IF NOT EXISTS FOR (n:_Generated) ON (n.load);
CREATE INDEX link_load IF NOT EXISTS FOR ()-[e:DERIVED_FROM]-() ON (e.link);

CREATE INDEX tombstone_name IF NOT EXISTS FOR (n:_Tombstone) ON (n.name);
CREATE INDEX horizon_subject IF NOT EXISTS FOR (n:_Horizon) ON (n.subject);
CREATE INDEX horizon_time IF NOT EXISTS FOR (n:_Horizon) ON (n.at);
