"""Running a dbt project, and following its rows."""
