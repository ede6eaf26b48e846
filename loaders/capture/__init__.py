"""Row lineage from running SQL, dbt or pandas. See docs/capture.md."""
