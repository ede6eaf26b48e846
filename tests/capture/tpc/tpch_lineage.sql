-- The source rows of each TPC-H query, worked out by hand from what the query means.
--
-- A column with a table's name, or that and a number, holds the primary key of a source row. The
-- other columns say which output row it belongs to; with none, it belongs to all. Rows of groups
-- that LIMIT or HAVING removes match no output row. A row that is both direct and indirect is direct.

-- 1 direct
SELECT l_returnflag, l_linestatus, [l_orderkey, l_linenumber] AS lineitem
FROM lineitem WHERE l_shipdate < '1998-09-03';

-- 2 direct
SELECT p_partkey, s_name, p_partkey AS part, s_suppkey AS supplier,
    [ps_partkey, ps_suppkey] AS partsupp, n_nationkey AS nation, r_regionkey AS region
FROM offers JOIN part ON p_partkey = ps_partkey WHERE r_name = 'EUROPE';

-- 2 indirect
SELECT ps_partkey AS p_partkey, s_suppkey AS supplier, [ps_partkey, ps_suppkey] AS partsupp,
    n_nationkey AS nation, r_regionkey AS region
FROM offers WHERE r_name = 'EUROPE';

-- 3 direct
SELECT l_orderkey, c_custkey AS customer, o_orderkey AS orders,
    [l_orderkey, l_linenumber] AS lineitem
FROM sales WHERE l_shipdate > '1995-03-15' AND c_mktsegment = 'BUILDING';

-- 4 direct
SELECT o_orderpriority, o_orderkey AS orders
FROM sales WHERE year(o_orderdate) = 1993 AND quarter(o_orderdate) = 3
    AND l_receiptdate > l_commitdate;

-- 4 indirect
SELECT o_orderpriority, [l_orderkey, l_linenumber] AS lineitem
FROM sales WHERE year(o_orderdate) = 1993 AND quarter(o_orderdate) = 3
    AND l_receiptdate > l_commitdate;

-- 5 direct
SELECT n_name, c_custkey AS customer, o_orderkey AS orders, [l_orderkey, l_linenumber] AS lineitem,
    s_suppkey AS supplier, n_nationkey AS nation, r_regionkey AS region
FROM sales JOIN sellers ON s_suppkey = l_suppkey AND s_nationkey = c_nationkey
WHERE year(o_orderdate) = 1994;

-- 6 direct
SELECT [l_orderkey, l_linenumber] AS lineitem
FROM lineitem
WHERE year(l_shipdate) = 1994 AND l_discount IN (0.05, 0.06, 0.07) AND l_quantity <= 23;

-- 7 direct
SELECT sellers.n_name AS supp_nation, home.n_name AS cust_nation, year(l_shipdate) AS l_year,
    c_custkey AS customer, o_orderkey AS orders, [l_orderkey, l_linenumber] AS lineitem,
    s_suppkey AS supplier, s_nationkey AS nation1, c_nationkey AS nation2
FROM sales JOIN sellers ON s_suppkey = l_suppkey JOIN nation home ON home.n_nationkey = c_nationkey
WHERE home.n_name IN ('FRANCE', 'GERMANY');

-- 8 direct
SELECT year(o_orderdate) AS o_year, p_partkey AS part, l_suppkey AS supplier,
    [l_orderkey, l_linenumber] AS lineitem, o_orderkey AS orders, c_custkey AS customer,
    c_nationkey AS nation1, s_nationkey AS nation2, r_regionkey AS region
FROM sales JOIN part ON p_partkey = l_partkey JOIN supplier ON s_suppkey = l_suppkey
    JOIN nation ON n_nationkey = c_nationkey JOIN region ON r_regionkey = n_regionkey
WHERE r_name = 'AMERICA' AND p_type = 'ECONOMY ANODIZED STEEL';

-- 9 direct
SELECT n_name AS "out.nation", year(o_orderdate) AS o_year, p_partkey AS part,
    s_suppkey AS supplier, [l_orderkey, l_linenumber] AS lineitem,
    [l_partkey, l_suppkey] AS partsupp, o_orderkey AS orders, n_nationkey AS nation
FROM sales JOIN part ON p_partkey = l_partkey JOIN sellers ON s_suppkey = l_suppkey
WHERE contains(p_name, 'green');

-- 10 direct
SELECT c_custkey, c_custkey AS customer, o_orderkey AS orders,
    [l_orderkey, l_linenumber] AS lineitem, c_nationkey AS nation
FROM sales WHERE year(o_orderdate) = 1993 AND quarter(o_orderdate) = 4 AND l_returnflag = 'R';

-- 11 direct
SELECT ps_partkey, [ps_partkey, ps_suppkey] AS partsupp, s_suppkey AS supplier,
    n_nationkey AS nation
FROM offers WHERE n_name = 'GERMANY';

-- 11 indirect
SELECT [ps_partkey, ps_suppkey] AS partsupp, s_suppkey AS supplier, n_nationkey AS nation
FROM offers WHERE n_name = 'GERMANY';

-- 12 direct
SELECT l_shipmode, l_orderkey AS orders, [l_orderkey, l_linenumber] AS lineitem
FROM lineitem
WHERE l_shipdate < l_commitdate AND l_commitdate < l_receiptdate AND year(l_receiptdate) = 1994;

-- 13 direct
WITH counted AS (FROM orders WHERE NOT regexp_matches(o_comment, 'special.*requests'))
SELECT (SELECT count(*) FROM counted WHERE o_custkey = c_custkey) AS c_count,
    c_custkey AS customer, NULL AS orders
FROM customer
UNION ALL
SELECT count(*) OVER (PARTITION BY o_custkey), NULL, o_orderkey FROM counted;

-- 14 direct
SELECT [l_orderkey, l_linenumber] AS lineitem, l_partkey AS part
FROM lineitem WHERE year(l_shipdate) = 1995 AND month(l_shipdate) = 9;

-- 15 direct
SELECT l_suppkey AS s_suppkey, l_suppkey AS supplier, [l_orderkey, l_linenumber] AS lineitem
FROM lineitem WHERE year(l_shipdate) = 1996 AND quarter(l_shipdate) = 1;

-- 15 indirect
SELECT [l_orderkey, l_linenumber] AS lineitem
FROM lineitem WHERE year(l_shipdate) = 1996 AND quarter(l_shipdate) = 1;

-- 16 direct
SELECT p_brand, p_type, p_size, p_partkey AS part, [ps_partkey, ps_suppkey] AS partsupp
FROM offers JOIN part ON p_partkey = ps_partkey
WHERE NOT regexp_matches(s_comment, 'Customer.*Complaints');

-- 17 direct
SELECT [l_orderkey, l_linenumber] AS lineitem, l_partkey AS part
FROM boxed WHERE is_small;

-- 17 indirect
SELECT [l_orderkey, l_linenumber] AS lineitem
FROM boxed QUALIFY bool_or(is_small) OVER (PARTITION BY l_partkey);

-- 18 direct
SELECT o_orderkey, c_custkey AS customer, o_orderkey AS orders,
    [l_orderkey, l_linenumber] AS lineitem
FROM sales QUALIFY sum(l_quantity) OVER (PARTITION BY o_orderkey) > 300;

-- 19 direct
SELECT [l_orderkey, l_linenumber] AS lineitem, p_partkey AS part
FROM lineitem JOIN part ON p_partkey = l_partkey
    JOIN (
        VALUES ('Brand#12', 'SM', ['CASE', 'BOX', 'PACK', 'PKG'], 1, 5),
            ('Brand#23', 'MED', ['BAG', 'BOX', 'PKG', 'PACK'], 10, 10),
            ('Brand#34', 'LG', ['CASE', 'BOX', 'PACK', 'PKG'], 20, 15)
    ) wanted (brand, size, kinds, fewest, largest) ON brand = p_brand
WHERE split_part(p_container, ' ', 1) = size AND split_part(p_container, ' ', 2) IN kinds
    AND l_quantity - fewest BETWEEN 0 AND 10 AND p_size <= largest
    AND l_shipmode = 'AIR' AND l_shipinstruct = 'DELIVER IN PERSON';

-- 20 direct
SELECT s_name, s_suppkey AS supplier, s_nationkey AS nation FROM supplier;

-- 20 indirect
SELECT s_name, [ps_partkey, ps_suppkey] AS partsupp, p_partkey AS part,
    [l_orderkey, l_linenumber] AS lineitem
FROM offers JOIN part ON p_partkey = ps_partkey
    JOIN lineitem ON l_partkey = ps_partkey AND l_suppkey = ps_suppkey
WHERE starts_with(p_name, 'forest') AND year(l_shipdate) = 1994
QUALIFY 2 * ps_availqty > sum(l_quantity) OVER (PARTITION BY ps_partkey, ps_suppkey);

-- 21 direct
SELECT s_name, s_suppkey AS supplier, s_nationkey AS nation, l_orderkey AS orders,
    [l_orderkey, l_linenumber] AS lineitem
FROM blamed JOIN supplier ON s_suppkey = culprit JOIN lineitem USING (l_orderkey)
WHERE l_receiptdate > l_commitdate;

-- 21 indirect
SELECT s_name, [l_orderkey, l_linenumber] AS lineitem
FROM blamed JOIN supplier ON s_suppkey = culprit JOIN lineitem USING (l_orderkey)
WHERE l_suppkey <> culprit;

-- 22 direct
SELECT c_phone[:2] AS cntrycode, c_custkey AS customer
FROM solvent ANTI JOIN orders ON o_custkey = c_custkey
WHERE c_acctbal > (SELECT avg(c_acctbal) FROM solvent);

-- 22 indirect
SELECT c_custkey AS customer FROM solvent;

-- views
CREATE TEMP VIEW sales AS
FROM lineitem JOIN orders ON o_orderkey = l_orderkey JOIN customer ON c_custkey = o_custkey;

CREATE TEMP VIEW sellers AS
FROM supplier JOIN nation ON n_nationkey = s_nationkey JOIN region ON r_regionkey = n_regionkey;

CREATE TEMP VIEW offers AS FROM partsupp JOIN sellers ON s_suppkey = ps_suppkey;

CREATE TEMP VIEW boxed AS
SELECT *, 5 * l_quantity < avg(l_quantity) OVER (PARTITION BY l_partkey) AS is_small
FROM lineitem JOIN part ON p_partkey = l_partkey
WHERE p_brand = 'Brand#23' AND starts_with(p_container, 'MED');

-- Finished orders with several suppliers, of whom just one was late.
CREATE TEMP VIEW blamed AS
SELECT l_orderkey, min(l_suppkey) FILTER (l_receiptdate > l_commitdate) AS culprit
FROM sales WHERE o_orderstatus = 'F' GROUP BY l_orderkey
HAVING count(DISTINCT l_suppkey) > 1
    AND count(DISTINCT l_suppkey) FILTER (l_receiptdate > l_commitdate) = 1;

CREATE TEMP VIEW solvent AS
FROM customer WHERE c_acctbal > 0 AND c_phone[:2]::INT IN (13, 17, 18, 23, 29, 30, 31);
