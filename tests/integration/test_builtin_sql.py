"""The SQL that the built-in store takes, beyond the recorded exchanges."""

import pytest
from builtin_store import READER, quote, stopped_store_fixture, store_fixture  # noqa: F401

KEYED = """CREATE TABLE t (ts TIMESTAMP TIME INDEX, a STRING, b STRING, n BIGINT, s STRING,
           PRIMARY KEY (a, b))"""


def test_null_keys_are_part_of_a_rows_identity(store):
    store.run(KEYED)
    store.run("INSERT INTO t (ts, a, b, n) VALUES (1, NULL, NULL, 1), (1, '', NULL, 2)")
    store.run("INSERT INTO t (ts, a, b, n) VALUES (1, NULL, NULL, 3), (1, NULL, '', 4)")
    store.run("INSERT INTO t (ts, n) VALUES (1, 5)")
    assert store.rows("SELECT a, b, n FROM t ORDER BY n") == [
        ["", None, 2],
        [None, "", 4],
        [None, None, 5],
    ]


def test_a_table_of_nothing_but_identity_merges(store):
    store.run("CREATE TABLE t (ts TIMESTAMP, k STRING, TIME INDEX (ts), PRIMARY KEY (k))")
    store.run("INSERT INTO t VALUES (1, 'a'), (1, 'a'), (1, 'b')")
    assert store.value("SELECT count(*) FROM t") == 2


@pytest.mark.parametrize(
    ("kind", "good", "stored", "bad"),
    [
        ("BIGINT", "-9223372036854775808", -(2**63), ["9223372036854775808", "1.5", "'1'", "true"]),
        ("INT", "2147483647", 2**31 - 1, ["2147483648", "1x"]),
        ("BIGINT UNSIGNED", "9223372036854775808", 2**63, ["-1", "18446744073709551616"]),
        ("DOUBLE", "-1.5e-3", -0.0015, ["'1.5'", "1e999"]),
        ("BOOLEAN", "FALSE", False, ["2", "'true'"]),
        ("STRING", "''''", "'", ["1", "true", "X'00'"]),
        ("JSON", "' [1, 2] '", [1, 2], ["'[1,'", "1"]),
        ("TIMESTAMP(9)", "'1970-01-01T01:00:01.000000002+01:00'", 10**9 + 2, ["'9999-01-01'"]),
        ("TIMESTAMP(0)", "'1970-01-02'", 86400, ["'soon'", "1.5"]),
        ("STRING NOT NULL", "''", "", ["NULL"]),
    ],
)
def test_one_bad_value_rejects_the_statement(store, kind, good, stored, bad):
    store.run(f"CREATE TABLE t (ts TIMESTAMP TIME INDEX, v {kind})")
    for value in bad:
        assert store.code(f"INSERT INTO t VALUES (1, {good}), (2, {value})") == 1004, value
    assert store.rows("SELECT v FROM t") == []
    store.run(f"INSERT INTO t VALUES (1, {good})")
    assert store.rows("SELECT v FROM t") == [[stored]]


@pytest.mark.parametrize(
    ("sql", "code"),
    [
        ("INSERT INTO t (a) VALUES ('no time')", 1004),
        ("INSERT INTO t (ts, a) VALUES (1)", 1004),
        ("INSERT INTO t (ts) VALUES (1, 2, 3, 4, 5, 6, 7)", 1004),
        ("INSERT INTO t (ts, ts) VALUES (1, 1)", 1004),
        ("INSERT INTO t (ts) VALUES (1) ON CONFLICT DO NOTHING", 2000),
        ("INSERT INTO t (ts) VALUES (1),", 2000),
        ("INSERT INTO t (ts) VALUES (1); SELECT 'open", 2000),
        ("INSERT INTO t (ts) VALUES (1); SELECT (1", 2000),
        ("INSERT INTO t (ts) VALUES (1); SELECT 1 /* open", 2000),
        ("INSERT INTO t (ts) VALUES (1); SELEC 1", 1001),
        ("INSERT INTO other.t (ts) VALUES (1)", 4004),
        ("CREATE TABLE u (a STRING)", 1004),
        ("CREATE TABLE u (ts BIGINT TIME INDEX)", 1004),
        ("CREATE TABLE u (ts TIMESTAMP TIME INDEX, PRIMARY KEY (nope))", 1004),
        ("CREATE TABLE u (ts TIMESTAMP TIME INDEX, a STRING, a STRING)", 4003),
        ("CREATE TABLE u (ts TIMESTAMP TIME INDEX, n INT FULLTEXT INDEX)", 1004),
        ("CREATE TABLE u (ts TIMESTAMP TIME INDEX, n INT DEFAULT 'x')", 1004),
        ("CREATE TABLE u (ts TIMESTAMP TIME INDEX) WITH ('ttl' = 'soon')", 1004),
        ("CREATE TABLE u (ts TIMESTAMP TIME INDEX) WITH ('tll' = '1d')", 1004),
        ("CREATE TABLE _tma1_u (ts TIMESTAMP TIME INDEX)", 1004),
        ("DROP TABLE _tma1_tables", 4001),
        ("DELETE FROM _tma1_columns", 4001),
        ("DESCRIBE nope", 4001),
        ("ALTER TABLE t ADD COLUMN c STRING NOT NULL", 1004),
        ("ALTER TABLE t MODIFY COLUMN s BIGINT", 1001),
        ("SELECT * FROM t WHERE ts + INTERVAL '1 day' > now()", 1001),
        ("SELECT * FROM t WHERE ts > now() - INTERVAL '1 day' * 2", 1001),
        ("SELECT * FROM t WHERE ts > now() - INTERVAL '1 month'", 1001),
        ("SELECT * FROM t WHERE n > now()", 1001),
        ('SELECT "nope" FROM t', 3000),
        ("SELECT nope", 3000),
        ("SELECT a b c", 2000),
        ("SELECT parse_json('{')", 3001),
        ("SELECT regexp_like('a', '((a{999}){999}){999}')", 3001),
        (f"SELECT regexp_like('a', 'a{'+' * 40}')", 3001),
        (f"SELECT regexp_like('a', '{'(' * 40}a{')+' * 40}')", 3001),
        (f"SELECT regexp_like('a', '[[:alpha:][:]a{'{9}' * 40}')", 3001),
    ],
)
def test_a_refused_statement_changes_nothing(store, sql, code):
    store.run(KEYED)
    assert store.code(sql) == code
    assert store.rows("SHOW TABLES") == [["t"]]
    assert len(store.rows("DESC t")) == 5
    assert store.rows("SELECT * FROM t") == []


def test_a_change_that_fails_halfway_is_forgotten(store):
    store.run(KEYED)
    assert (
        store.code("ALTER TABLE t ADD COLUMN c STRING, MODIFY COLUMN n DOUBLE, ADD a INT") == 4003
    )
    assert store.code("INSERT INTO t (ts, c) VALUES (1, 'x')") == 1004
    store.run("INSERT INTO t (ts, n) VALUES (1, 9007199254740993)")
    assert store.value("SELECT n FROM t") == 9007199254740993


def test_columns_are_added_and_widened(store):
    store.run(f"{KEYED}; INSERT INTO t (ts, a, n) VALUES (1, 'a', 2)")
    assert store.rows("SELECT * FROM t", READER) == [[1, "a", None, 2, None]]
    store.run("ALTER TABLE t ADD COLUMN d INT DEFAULT 7, ADD COLUMN k STRING PRIMARY KEY")
    store.run("ALTER TABLE t MODIFY COLUMN n DOUBLE")
    store.run("INSERT INTO t (ts, a, n, k) VALUES (1, 'a', 2.5, 'other')")
    store.run("ALTER TABLE t MODIFY COLUMN d STRING")
    records = store.run("SELECT * FROM t ORDER BY n", READER)["records"]
    types = [column["data_type"] for column in records["schema"]["column_schemas"]]
    assert types[3:] == ["Float64", "String", "String", "String"]
    assert repr([row[3:] for row in records["rows"]]) == repr(
        [[2.0, None, "7", None], [2.5, None, "7", "other"]]
    )


def test_tables_are_renamed_emptied_and_dropped(store):
    create = (
        "CREATE TABLE t (ts TIMESTAMP TIME INDEX, s STRING FULLTEXT INDEX, k INT SKIPPING INDEX)"
    )
    store.run(f"{create}; INSERT INTO t VALUES (1, 'old', 1)")
    store.run(f'ALTER TABLE t RENAME "Old ""t"""; {create}')
    store.run('INSERT INTO "Old ""t""" VALUES (1, \'merged\', 1)')
    assert store.rows("SHOW TABLES") == [['Old "t"'], ["t"]]
    assert store.rows('SELECT s FROM "Old ""t"""') == [["merged"]]
    store.run('TRUNCATE TABLE "Old ""t"""')
    assert store.rows('SELECT s FROM "Old ""t"""') == []
    store.run('DROP TABLE "Old ""t"""; DROP TABLE IF EXISTS nope')
    assert store.rows("SELECT tables.table_name FROM information_schema.tables") == [["t"]]
    assert store.rows("SELECT DISTINCT c.table_name FROM information_schema.columns c") == [["t"]]


def test_rows_come_from_expressions_and_queries(store):
    store.run(KEYED)
    assert store.run("INSERT INTO t (ts, n) VALUES (1, 1), (2, 1 + 1), (3, 3)")["affectedrows"] == 3
    assert store.run("INSERT INTO t (ts, n) SELECT ts + 10, n FROM public.t")["affectedrows"] == 3
    assert store.rows("SELECT count(*), sum(n) FROM t") == [[6, 12]]


def test_a_correction_finds_its_rows_by_index(store):
    store.create_schema()
    rows = ",".join(f"({i}, 'codex', 'c{i}')" for i in range(200))
    store.run(f"INSERT INTO tma1_llm_calls (ts, agent_source, call_id) VALUES {rows}")
    where = " OR ".join(
        f"(agent_source = 'codex' AND call_id = 'c{i}' AND ts = {i})" for i in range(100)
    )
    for condition in (where, "session_id = 's'", "ts BETWEEN 1 AND 2"):
        plan = [
            step for [step] in store.rows(f"EXPLAIN SELECT * FROM tma1_llm_calls WHERE {condition}")
        ]
        assert any(step.startswith("SEARCH") for step in plan)
        assert not any(step.startswith("SCAN") for step in plan)
    assert store.run(f"DELETE FROM tma1_llm_calls WHERE {where}") == {"affectedrows": 100}
    assert store.rows("SELECT min(ts), count(*) FROM tma1_llm_calls") == [[100, 100]]


@pytest.mark.parametrize("digits", [0, 3, 9])
def test_a_time_is_compared_in_its_columns_unit(store, digits):
    store.run("CREATE TABLE other (ts TIMESTAMP(6) TIME INDEX)")
    store.run(f"CREATE TABLE t (ts TIMESTAMP({digits}) TIME INDEX, s STRING)")
    store.run("INSERT INTO t VALUES ('2020-01-02', '2020-01-02'), (now(), 'now')")
    expected = {
        "ts > now() - INTERVAL '1 day'": ["now"],
        "t.ts <= now() - '2 hours'::INTERVAL + INTERVAL '1h'": ["2020-01-02"],
        "\"ts\" = '2020-01-02T01:00:00+01:00'": ["2020-01-02"],
        "ts NOT BETWEEN TIMESTAMP '2020-01-01' AND '2020-01-03'::TIMESTAMP": ["now"],
        "s = '2020-01-02'": ["2020-01-02"],
    }
    for where, texts in expected.items():
        assert store.rows(f"SELECT s FROM t WHERE {where}", READER) == [texts], where
    assert store.code("SELECT 1 FROM t, other WHERE t.ts > '2020-01-01'") == 1001
    assert store.run("DELETE FROM t WHERE ts < '2021-01-01 00:00:00'") == {"affectedrows": 1}


def test_text_stays_text(store):
    text = 'a\'); DROP TABLE t; -- /* \\ "q" `b` :p ILIKE now() public.t é 😀'
    store.run(f"{KEYED}; INSERT INTO t (ts, s) VALUES (1, {quote(text)}), (2, 'a\0b')")
    assert store.rows(f"SELECT s FROM t WHERE s = {quote(text)}") == [[text]]
    assert store.value("SELECT s FROM t WHERE ts = 2") == "a\ufffdb"


def test_floats_are_as_short_as_reads_back(store):
    numbers = [0.1, 0.1 + 0.2, 1e21, 1e-7, 1024.0, 5e-324, 1.7976931348623157e308, 1 / 3]
    store.run("CREATE TABLE t (ts TIMESTAMP TIME INDEX, x DOUBLE)")
    store.run("INSERT INTO t VALUES " + ",".join(f"({i}, {x!r})" for i, x in enumerate(numbers)))
    body = store.post("SELECT x FROM t ORDER BY ts").body.decode()
    assert '"rows":[' + ",".join(f"[{x!r}]" for x in numbers) + "]" in body


EXPRESSIONS = {
    "'Ab' LIKE 'a%'": 0,
    "'ÉCOLE' ILIKE 'éc_le'": 1,
    "'ab' NOT ILIKE 'A%'": 0,
    r"'a_b' LIKE 'a\_b' AND 'axb' NOT LIKE 'a\_b'": 1,
    "'mississippi' LIKE '%ss%pi' AND '' LIKE '%' AND 'a' NOT LIKE 'a_'": 1,
    "lower('@AZ[`az{ ÉCOLE @AZ[`az{')": "@az[`az{ école @az[`az{",
    "upper('@AZ[`az{ école @AZ[`az{')": "@AZ[`AZ{ ÉCOLE @AZ[`AZ{",
    "NULL LIKE 'a'": None,
    "CAST(12 AS STRING)": "12",
    "split_part('a::b::c', '::', -1)": "c",
    "split_part('a/b', '/', 3)": "",
    "split_part('a/b', '/', -3)": "",
    "greatest('a', NULL, 'b')": "b",
    "least(2, 1.5)": 1.5,
    "greatest(NULL, NULL)": None,
    r"regexp_like('Exit 42', '(?i)^exit\s[\d\-]+$')": 1,
    "regexp_like('a', 'b|c')": 0,
    r"regexp_like('2026-01-02 03:04:05', '^\d{4}-\d{2}-\d{2} \d{2}:\d{2}:\d{2}$')": 1,
    "regexp_like('](+', '^[]][(][^[:alpha:]]$')": 1,
    "to_unixtime(1700000000123)": 1700000000,
    "to_unixtime(1700000000123456789)": 1700000000,
    "to_unixtime('2023-11-14T22:13:20Z')": 1700000000,
    """json_get_int('{"a":[{"b":1},{"b":2}]}', '$.a[1].b')""": 2,
    r"""json_get_string('{"\u00e9":"\n"}', 'é')""": "\n",
    """json_get_object('{"a":{"b": 1}}', 'a')""": '{"b":1}',
    """json_get_string('{"a":1}', '$.["')""": None,
    """json_path_exists('{"a":null}', 'a')""": 1,
    """json_path_exists('{"a":null}', 'b')""": 0,
    "(SELECT sum(value) FROM json_each('[1,2]'))": 3,
    "matches_term('category, cat!', 'cat')": 1,
    "matches_term('登录手机号188', '机号1')": 1,
    "matches_term('приветик', 'привет')": 0,
}


def test_expressions(store):
    found = {sql: store.rows(f"SELECT {sql}", READER)[0][0] for sql in EXPRESSIONS}
    assert found == EXPRESSIONS


def test_a_named_index_is_made_once_and_kept_current(store):
    store.run(KEYED)
    create = "CREATE INDEX IF NOT EXISTS large ON t (s, ts) WHERE n > 1"
    store.run(f"INSERT INTO t (ts, n, s) VALUES (1, 2, 'x'), (2, 2, 'x'); {create}; {create}")
    store.run("INSERT INTO t (ts, n, s) VALUES (1, 0, 'x'), (3, 2, 'x')")
    query = "SELECT ts FROM t WHERE n > 1 AND s = 'x' ORDER BY ts"
    assert "_tma1_named.t.large" in store.value(f"EXPLAIN {query}")
    assert store.rows(query) == [[2], [3]]
    for refused in (create.replace("ON t", "ON _tma1_tables"), create.replace("(s,", "(nothing,")):
        assert store.post(refused.replace("large", "other")).status == 400
    assert store.post(create, user=READER).status != 200


def test_nearest_rank_takes_the_value_at_its_place(store):
    ordered = [-(2**63) + 1, -256, -1, 0, 0, 255, 256, 70_000, 2**40, 2**63 - 1]
    values = ", ".join(f"({value})" for value in ["NULL", *ordered[1::2], *ordered[::2]])
    ranks = ", ".join(f"nearest_rank(column1, {percent})" for percent in range(1, 100, 10))
    assert store.rows(f"SELECT {ranks} FROM (VALUES {values})") == [ordered]
    assert store.value("SELECT nearest_rank(NULL, 50)") is None
    assert b"from 1 to 100" in store.post("SELECT nearest_rank(1, 0)").body
