import subprocess
import sys

import pytest
from headwater.loaders.sql.text.redaction import redacted

SECRETS = [
    "CREATE USER a WITH ENCRYPTED PASSWORD 'hunter2'",
    "create user a password 'it''s hunter2'",
    "create user a password ' hunter2\nhunter2'",
    "ALTER ROLE a PASSWORD $$hunter2$$",
    "CREATE USER a PASSWORD = hunter2",
    'CREATE USER a PASSWORD = "hunter2"',
    "CREATE LOGIN a WITH PASSWORD = N'hunter2'",
    "CREATE USER 'a'@'%' IDENTIFIED WITH mysql_native_password BY 'hunter2'",
    "CREATE USER a IDENTIFIED BY hunter2",
    'CREATE DATABASE LINK l CONNECT TO a IDENTIFIED BY "hunter2"',
    "SET PASSWORD FOR 'a'@'h' = 'hunter2'",
    "COPY t FROM 's3://b/k' CREDENTIALS 'aws_access_key_id=A;aws_secret_access_key=hunter2'",
    "COPY t FROM 's3://b/k' ACCESS_KEY_ID 'hunter2' SECRET_ACCESS_KEY 'hunter2'",
    "COPY INTO t FROM 's3://b' CREDENTIALS = (AWS_KEY_ID='hunter2' AWS_SECRET_KEY='hunter2')",
    "CREATE SECRET (TYPE s3, KEY_ID 'hunter2', SECRET 'hunter2')",
    "SET s3_secret_access_key = 'hunter2'",
    "SET fs.s3a.secret.key=hunter2;",
    "ATTACH 'postgres://me:hunter2@db/shop' AS p",
    "ATTACH 'postgres://me:a@hunter2@db/shop' AS p",
    "SELECT * FROM dblink('host=db password=hunter2', 'select 1') AS t(a int)",
    "SELECT * FROM dblink('host=db password=''hunter2''', 'select 1') AS t(a int)",
    "SELECT * FROM OPENROWSET('x', 'Server=s;Uid=a;Pwd={a;hunter2};', 'select 1')",
    "SELECT * FROM 'https://a.example/c?sv=1&sig=hunter2'",
    "SELECT * FROM mysql('h:3306', 'db', 't', 'me', 'hunter2')",
    "SELECT * FROM s3('https://b.example/k', 'AKIAAAAAAAAAAAAAAAAA', 'hunter2')",
    'CREATE TABLE t USING jdbc OPTIONS (user "a", password "hunter2")',
    "CREATE TABLE t (a INT) WITH ('password' = 'hunter2')",
    "EXEC sp_addlinkedsrvlogin @rmtuser = 'a', @rmtpassword = 'hunter2'",
    "DO $$ BEGIN EXECUTE 'CREATE USER a PASSWORD ''hunter2'''; END $$",
    "-- create user a password 'hunter2'",
    "# it's MySQL\nCREATE USER a IDENTIFIED BY 'hunter2'",
    "CONNECT scott/hunter2@orcl",
    "\\set db_password hunter2",
]
INNOCENT = [
    "SELECT password, token FROM users WHERE kind = 'password' AND name = 'x'",
    "SELECT 'reset your password ' || name || '!' FROM users",
    'SELECT 1 FROM a JOIN b ON a.password = "b"."password"',
    "UPDATE users SET password = other.password FROM other",
    "UPDATE users u SET u.password = fresh;",
    "SELECT * FROM 'abfss://box@account.example/a'",
    "SELECT 'token=' || token FROM t",
    "CREATE TABLE users (password TEXT DEFAULT '', secret INT)",
]


@pytest.mark.parametrize("text", SECRETS)
def test_a_secret_is_hidden_and_lines_stay(text):
    hidden = redacted(text)
    assert "hunter2" not in hidden
    assert hidden.count("\n") == text.count("\n")
    assert redacted(hidden) == hidden


@pytest.mark.parametrize("text", INNOCENT)
def test_names_and_paths_stay(text):
    assert redacted(text) == text


def test_what_every_ingest_imports_loads_no_parser():
    code = (
        "import sys, headwater.loaders.sql.logs, headwater.loaders.sql.dialects as d;"
        "d.dialect_of('postgres://db'); sys.exit('sqlglot' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
