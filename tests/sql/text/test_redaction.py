import subprocess
import sys

import pytest
from headwater.loaders.sql.text.lexing import lex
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
    'connect scott/"hunter2"@orcl',
    "connect scott/a#hunter2!x",
    "ALTER ROLE a PASSWORD E'hunter2'",
    "CREATE USER a PASSWORD = E'hunter2'",
    "CREATE USER a IDENTIFIED BY 'a--hunter2'",
    "COPY t FROM 's3://b/k' ACCESS_KEY_ID AS 'hunter2' SECRET_ACCESS_KEY AS 'hunter2'",
    "UNLOAD ('select 1') TO 's3://b/k' CREDENTIALS AS 'hunter2'",
    "/* password=hunter2*/ SELECT 1",
    "/* password={hunter2}/ */ SELECT 1",
    "/* password 'hunter2 */ SELECT 'x'",
    "SELECT dblink_connect($c$host=h password=hunter2$c$)",
    "SELECT dblink_connect(E'password=hunter2\\' x')",
    "DO $b$ BEGIN CREATE USER a IDENTIFIED BY hunter2$b$",
    "EXECUTE 'SELECT dblink_connect(''password=hunter2'')'",
    "CREATE USER a PASSWORD '{{ var('hunter2') }}'",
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
    "select token as 'Token Name', u.password 'Password', secret AS 'S' from u",
    "select (select 1 from t) a, api_key as 'Key', credentials as 'C' from u",
    "SELECT 'token='::text || a, 'b' FROM t",
    "SELECT $$it's$$, token FROM t WHERE password=other AND a = 'b'",
    "SELECT q'[it's]' FROM t WHERE password=other AND a = 'b'",
    "EXECUTE 'UPDATE u SET password=fresh WHERE token = t'",
    "SELECT dblink_connect('password={{ var('p') }}')",
]


@pytest.mark.parametrize("text", SECRETS)
def test_a_secret_is_hidden_and_lines_stay(text):
    hidden = redacted(text)
    assert "hunter2" not in hidden
    assert hidden.count("\n") == text.count("\n")
    assert redacted(hidden) == hidden


@pytest.mark.parametrize("text", SECRETS)
def test_the_tokens_stay(text):
    def tokens(sql):
        dialect = "mysql" if sql.startswith("#") else "postgres"
        return [(each.kind, each.line) for each in lex(f"{sql};\nSELECT 'a' /* b */", dialect, 1)]

    assert tokens(redacted(text)) == tokens(text)


def test_a_mask_opens_no_comment():
    assert redacted("connect scott/tiger@orcl\nSELECT 1") == "connect scott/xxx@orcl\nSELECT 1"


def test_a_secret_after_a_stray_quote_is_hidden():
    assert "hunter2" not in redacted("SELECT 'a;\nCREATE USER a PASSWORD 'hunter2';\nSELECT 'b'")


@pytest.mark.parametrize("text", INNOCENT)
def test_names_and_paths_stay(text):
    assert redacted(text) == text


def test_what_every_ingest_imports_loads_no_parser():
    code = (
        "import sys, headwater.loaders.sql.logs, headwater.loaders.sql.dialects as d;"
        "d.dialect_of('postgres://db'); sys.exit('sqlglot' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
