"""Spline's URIs as dataset names."""

import pytest
from headwater.loaders.formats.spline import plan_message
from headwater.loaders.records import Alias, Name, Run
from spline.building import copy_plan, one, records

NAMES = """
file:/x/y/                                   file  /x/y
file:///x/my%20data/part-00000-ab.parquet    file  /x/my data
file://host/x                                file://host  /x
s3a://key:secret@b/k/t                       s3a://b  k/t
s3://b                                       s3://b  /
gs://b/k                                     gs://b  k
abfss://c@a.dfs.core.windows.net/k           abfss://c@a.dfs.core.windows.net  k
hdfs://nn:8020/x                             hdfs://nn:8020  /x
dbfs:/mnt/x                                  dbfs  /mnt/x
kafka:clicks                                 kafka  clicks
cassandra:shop:orders                        cassandra  shop.orders
bigquery://proj:sales.orders                 bigquery  proj.sales.orders
mongodb://u:p@h:27017/admin?w=1/shop.orders  mongodb://h:27017  shop.orders
elasticsearch://h:9200/index                 elasticsearch://h:9200  index
memory://00-11/jvm_1234                      memory  driver
jdbc:postgresql://H/db:Orders                postgres://h:5432  db.public.orders
jdbc:postgresql://h:1/db?password=x:s."T"    postgres://h:1  db.s.T
jdbc:postgresql://h/db?currentSchema=s:t     postgres://h:5432  db.s.t
jdbc:mysql://h/db:t                          mysql://h:3306  db.t
jdbc:mariadb://h:1/db:other.t                mysql://h:1  other.t
jdbc:sqlserver://h;database=db;password=x:[my t]  sqlserver://h:1433  db.dbo.my t
jdbc:oracle:thin:@h:1522:sid:hr.t            oracle://h:1522  sid.hr.t
jdbc:oracle:thin:u/p@//h/svc:hr.t            oracle://h:1521  svc.hr.t
jdbc:oracle:thin:@(A=(HOST=h)(PORT=9)(SERVICE_NAME=s)):hr.t  oracle://h:9  s.hr.t
jdbc:snowflake://org-acct.snowflakecomputing.com/?db=d&schema=s:t  snowflake://org-acct  D.S.T
jdbc:redshift://c.x1.eu-west-1.redshift.amazonaws.com/d:t  redshift://c.eu-west-1:5439  d.public.t
jdbc:teradata://h/DATABASE=d,DBS_PORT=7:t    teradata://h:7  d.t
jdbc:trino://h:8080/hive/s:t                 trino://h:8080  hive.s.t
jdbc:clickhouse://h:8123/d:t                 clickhouse://h:8123  d.t
jdbc:sqlite:/data/x.db:t                     sqlite:/data/x.db  t
"""


@pytest.mark.parametrize("line", NAMES.strip().splitlines(), ids=lambda line: line.split()[0])
def test_names(line):
    uri, namespace, name = (each.strip() for each in line.split("  ") if each)
    run = one(copy_plan(uri, uri), Run)
    assert run.reads[0].dataset == run.writes[0].dataset == Name(namespace, name)


@pytest.mark.parametrize(
    ("uri", "name"),
    [("/x", ("file", "/x")), ("orders", ("default", "orders")), ("jdbc:", ("default", "jdbc:"))],
)
def test_a_target_that_is_no_uri(uri, name):
    assert one(copy_plan(target=uri), Run).writes[0].dataset == name


@pytest.mark.parametrize("rest", ["", ":(select a from t where b = 1) q"])
def test_a_jdbc_url_with_no_table_names_no_dataset(rest):
    plan = copy_plan(f"jdbc:mysql://h:1/d?password=hush{rest}")
    assert one(plan, Run).reads == ()
    assert "hush" not in str(plan_message(plan, None).body)


def test_servers_come_from_the_options():
    params = {"kafka.bootstrap.servers": "SSL://one,two:1", "spark.cassandra.connection.host": "c"}
    run = one(copy_plan("kafka:t|cassandra:k:t", params=params), Run)
    assert [each.dataset for each in run.reads] == [
        ("cassandra://c:9042", "k.t"),
        ("kafka://one:9092", "t"),
    ]


@pytest.mark.parametrize(
    ("uri", "identifier", "other"),
    [
        ("file:/wh/t", {"database": "default", "table": "t"}, ("file:/wh", "default.t")),
        ("s3://b/wh/shop.db/t", {"database": "shop", "table": "t"}, ("s3://b/wh", "shop.t")),
        ("hdfs://nn/wh/shop.db/t/d=1", "spark_catalog.shop.t", ("hdfs://nn/wh", "shop.t")),
        ("dbfs:/x/t", "delta.`/x/t`", None),
        ("file:/wh/t", {"table": "t"}, None),
        ("cassandra:k:t", "k.t", None),
    ],
)
def test_a_tables_name_is_an_alias_of_its_folder(uri, identifier, other):
    plan = copy_plan(uri, params={"table": {"identifier": identifier}})
    dataset = one(plan, Run).reads[0].dataset
    assert records(plan, Alias) == ([Alias(Name(*other), dataset)] if other else [])
