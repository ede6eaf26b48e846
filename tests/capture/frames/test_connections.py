"""Headwater's own queries leave the user's transaction as it was."""

import sqlite3
from contextlib import closing

import pandas as pd
import pytest
import sqlalchemy
from headwater.loaders.capture.frames import capturing
from headwater.loaders.capture.frames.connections import database
from sqlalchemy.pool import QueuePool, SingletonThreadPool, StaticPool


@pytest.mark.parametrize("pool", [SingletonThreadPool, StaticPool, QueuePool])
@pytest.mark.parametrize("through", ["engine", "connection"])
def test_work_that_is_pending_on_a_shared_connection_survives(pool, through):
    with closing(sqlite3.connect(":memory:")) as raw:
        engine = sqlalchemy.create_engine("sqlite://", creator=lambda: raw, poolclass=pool)
        with engine.connect() as mine, engine.connect() as other:
            mine.exec_driver_sql("CREATE TABLE a (i INT PRIMARY KEY)")
            mine.exec_driver_sql("INSERT INTO a VALUES (1)")
            given = engine if through == "engine" else other
            with capturing("test") as watch:
                pd.DataFrame({"i": [2]}).to_sql("a", given, if_exists="append", index=False)
            mine.commit()
            assert mine.exec_driver_sql("SELECT i FROM a").all() == [(1,), (2,)]
    [table] = watch.finish().tables
    assert (table.key, table.found.relation.size) == (("i",), 1)


def test_listeners_hear_only_what_pandas_does():
    def heard(captured):
        engine, events = sqlalchemy.create_engine("sqlite://"), []
        for name in ("begin", "commit", "rollback", "checkout", "checkin"):
            sqlalchemy.event.listen(engine, name, lambda *_, name=name: events.append(name))
        with capturing("test") if captured else closing(sqlite3.connect(":memory:")):
            pd.DataFrame({"i": [1]}).to_sql("a", engine)
        return events

    assert heard(True) == heard(False)


@pytest.mark.parametrize("state", ["idle", "pending", "autocommit"])
def test_postgres_is_left_as_it_was_even_by_a_query_that_fails(postgres, state):
    postgres.execute("CREATE TABLE a (i INT PRIMARY KEY)")
    url = postgres.url.replace("postgres:", "postgresql+psycopg:")
    level = "AUTOCOMMIT" if state == "autocommit" else "REPEATABLE READ"
    engine = sqlalchemy.create_engine(url, isolation_level=level, poolclass=StaticPool)
    with engine.connect() as mine:
        if state != "idle":
            mine.exec_driver_sql("INSERT INTO a VALUES (1)")
        driver = mine.connection.dbapi_connection
        before = mine.in_transaction(), driver.info.transaction_status
        for given in (engine, mine):
            with database(given) as db:
                assert db.place(None, "a").key == ("i",)
                assert len(db.rows(None, "a")) == (state != "idle")
                with pytest.raises(sqlalchemy.exc.ProgrammingError):
                    db._rows(None, "missing")
            assert (mine.in_transaction(), driver.info.transaction_status) == before
        assert len(mine.exec_driver_sql("SELECT * FROM a").all()) == (state != "idle")
    engine.dispose()
