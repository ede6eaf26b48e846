"""The columns that dbt adds to a snapshot's query, written as SQL so that they are traced."""

from .artifacts import Config
from .describing import listed


def with_history(query: str, config: Config) -> str:
    """The query keeps its line numbers."""
    keys, time = listed(config.unique_key), "current_timestamp"
    if config.updated_at:
        time = config.updated_at
    since = time
    if config.strategy == "check" and (checked := listed(config.check_cols)) not in ([], ["all"]):
        since = f"case when dbt_changed({', '.join(checked)}) then {time} end"
    parts = ", ".join(f"cast({each} as varchar)" for each in (*keys, time))
    added = {
        "dbt_scd_id": f"md5(concat({parts}))",
        "dbt_updated_at": time,
        "dbt_valid_from": since,
        "dbt_valid_to": since,
    }
    if config.hard_deletes == "new_record":
        added["dbt_is_deleted"] = "'False'"
    names = config.snapshot_meta_column_names
    columns = ", ".join(f"{value} as {names.get(name) or name}" for name, value in added.items())
    columns = " ".join(columns.splitlines())
    return f"select *, {columns} from ({query.rstrip().removesuffix(';')}\n) snapshot_query"
