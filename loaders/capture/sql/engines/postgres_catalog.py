"""Questions to PostgreSQL's catalog."""

# The counts of a transaction's writes reveal those of triggers and procedures.
ENTRIES = """
    SELECT current_database(), n.nspname, c.relname,
           CASE c.relkind WHEN 'v' THEN 'view' WHEN 'f' THEN 'foreign' ELSE 'table' END,
           c.oid, c.relpersistence = 't',
           concat_ws(' ', c.relfilenode, pg_stat_get_xact_tuples_inserted(c.oid),
                     pg_stat_get_xact_tuples_updated(c.oid), pg_stat_get_xact_tuples_deleted(c.oid))
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE c.relkind IN ('r', 'p', 'm', 'v', 'f') AND NOT pg_is_other_temp_schema(n.oid)
      AND n.nspname NOT IN ('pg_catalog', 'information_schema')
"""
TYPES = "SELECT t, format_type(t, -1) FROM unnest(%s::oid[]) t"
COLUMNS = """
    SELECT attname, format_type(atttypid, atttypmod) FROM pg_attribute
    WHERE attrelid = %s::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum
"""
KEY = """
    SELECT a.attname
    FROM pg_constraint c, unnest(c.conkey) WITH ORDINALITY k(number, place), pg_attribute a
    WHERE c.conrelid = %s::regclass AND c.contype = 'p'
      AND a.attrelid = c.conrelid AND a.attnum = k.number
    ORDER BY k.place
"""
GENERATED = """
    SELECT attname, pg_get_expr(adbin, adrelid)
    FROM pg_attribute JOIN pg_attrdef ON adrelid = attrelid AND adnum = attnum
    WHERE attrelid = %s::regclass AND attgenerated <> ''
"""
RELATIVES = """
    WITH RECURSIVE family(id) AS (
        SELECT %s::regclass::oid
        UNION
        SELECT CASE id WHEN inhparent THEN inhrelid ELSE inhparent END
        FROM pg_inherits JOIN family ON id IN (inhparent, inhrelid)
    )
    SELECT id FROM family
"""
_FAMILY = """
    WITH RECURSIVE family(id) AS (
        SELECT %s::regclass::oid
        UNION SELECT inhrelid FROM pg_inherits JOIN family ON inhparent = id
    )
"""
FAMILY = f"{_FAMILY} SELECT id FROM family ORDER BY id"
REACTIONS = f"""
    {_FAMILY}
    SELECT 'a trigger', pg_get_triggerdef(t.oid) FROM pg_trigger t JOIN family ON tgrelid = id
    WHERE NOT tgisinternal AND tgenabled <> 'D'
    UNION ALL
    SELECT 'a rule', pg_get_ruledef(r.oid) FROM pg_rewrite r JOIN family ON ev_class = id
    WHERE ev_type <> '1'
    UNION ALL
    SELECT 'a cascading foreign key', conrelid::regclass::text
    FROM pg_constraint JOIN family ON confrelid = id
    WHERE NOT %s AND (confupdtype IN ('c', 'n', 'd') OR confdeltype IN ('c', 'n', 'd'))
"""
ROUTINES = """
    SELECT pg_get_functiondef(p.oid) FROM pg_proc p JOIN pg_language l ON l.oid = p.prolang
    WHERE lower(proname) = ANY(%s) AND prokind IN ('f', 'p')
      AND lanname NOT IN ('c', 'internal') AND pronamespace::regnamespace::text
          NOT IN ('pg_catalog', 'information_schema')
"""
# A view reads its tables with its owner's rights, and its filters may have to come first.
SHIELD = """
    SELECT CASE
        WHEN o.barrier THEN 'is a security barrier'
        WHEN NOT has_table_privilege(t.oid, 'SELECT')
            OR NOT has_schema_privilege(t.relnamespace, 'USAGE')
            THEN 'reads what this login may not'
        WHEN t.relrowsecurity AND NOT o.invoker AND pg_get_userbyid(v.relowner) <> current_user
            THEN 'reads a table with row security as its owner'
    END
    FROM pg_class v
    JOIN pg_rewrite r ON r.ev_class = v.oid AND r.ev_type = '1'
    JOIN pg_depend d ON d.classid = 'pg_rewrite'::regclass AND d.objid = r.oid
    JOIN pg_class t ON d.refclassid = 'pg_class'::regclass AND t.oid = d.refobjid,
    LATERAL (
        SELECT count(*) FILTER (WHERE option_name = 'security_barrier') > 0,
               count(*) FILTER (WHERE option_name = 'security_invoker') > 0
        FROM pg_options_to_table(v.reloptions)
        WHERE CASE WHEN option_name ~ '^security' THEN option_value::boolean END
    ) o(barrier, invoker)
    WHERE v.oid = %s::regclass AND t.relkind <> 'S'
    ORDER BY 1 LIMIT 1
"""
HORIZON = """
    SELECT CASE WHEN current_setting('transaction_isolation') ~ '^read'
        THEN txid_current_snapshot()::text END
"""
VOLATILE = "SELECT 1 FROM pg_proc WHERE proname = ANY(%s::name[]) AND provolatile = 'v' LIMIT 1"
