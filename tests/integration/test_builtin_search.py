"""The search fragment finds what a scan would, through every change to the rows."""

import random

import pytest
from builtin_store import (  # noqa: F401
    READER,
    quote,
    search_condition,
    stopped_store_fixture,
    store_fixture,
)

MESSAGES = [
    "Fix foo_bar in src/store/builtin.c",
    "foobar and parseHTTPRequest",
    "登录手机号18888888888的动态key",
    "Привет, МИР",
    "これはテストです",
    "ทดสอบภาษาไทย",
    "데이터베이스를 고쳤다",
    'it\'s "quoted" OR NEAR(a b) * 100%',
    "a -> b ✓",
    "café " + "x" * 100,
]

FOUND = {
    "foo": [0],
    "FOO_BAR": [0],
    "bar foo": [],
    "store/builtin.c": [0],
    "parsehttprequest": [1],
    "parse": [],
    "手机": [2],
    "机手": [],
    "机号188": [2],
    "key": [2],
    "мир": [3],
    "ми": [],
    "テスト": [4],
    "ภาษา": [5],
    "데이터베이스": [6],
    "it's": [7],
    '"quoted" OR NEAR(': [7],
    "*": [7],
    "%": [7],
    "->": [8],
    "✓": [8],
    "CAFÉ": [9],
    "x" * 100: [9],
    "x" * 99: [],
    "": [],
    "') OR 1=1 --": [],
}


@pytest.fixture
def messages(store):
    return store.create_schema()


def put(store, texts):
    rows = ",".join(f"({ts}, {'NULL' if t is None else quote(t)})" for ts, t in texts.items())
    store.run(f"INSERT INTO tma1_messages (ts, content) VALUES {rows}")


def matching(store, condition):
    rows = store.rows(f"SELECT ts FROM tma1_messages WHERE {condition} ORDER BY ts", READER)
    return [ts for [ts] in rows]


def search(store, term):
    return matching(store, search_condition("builtin", term))


def indexed(store, word):
    return store.value(f"SELECT count(*) FROM \"_tma1_text.tma1_messages.content\"('{word}')")


def test_words_paths_and_scripts_are_found(messages):
    put(messages, dict(enumerate(MESSAGES)))
    assert {term: search(messages, term) for term in FOUND} == FOUND


@pytest.mark.greptime
def test_greptimedb_finds_the_same(machine, stopped_store):
    machine.env["TMA1_GREPTIMEDB_AUTH"] = "off"
    machine.start()
    greptime = stopped_store
    greptime.port = machine.store_port
    put(greptime, dict(enumerate(MESSAGES)))
    for stage in ("in memory", "flushed and indexed"):
        found = {term: matching(greptime, search_condition("greptime", term)) for term in FOUND}
        assert found == FOUND, stage
        greptime.run("ADMIN FLUSH_TABLE('tma1_messages')")


def test_a_search_reads_only_the_candidates(messages):
    where = search_condition("builtin", "word")
    plan = messages.rows(f"EXPLAIN SELECT ts FROM tma1_messages WHERE {where} ORDER BY ts DESC")
    assert ["SEARCH tma1_messages USING INTEGER PRIMARY KEY (rowid=?)"] in plan


def test_the_index_follows_replacement_and_deletion(messages):
    put(messages, {1: "first", 2: "second", 3: None, 4: "fourth"})
    put(messages, {1: "changed", 2: "second", 3: "third", 4: None, 5: "last"})
    messages.run("DELETE FROM tma1_messages WHERE ts = 5")
    put(messages, {6: "reused"})
    assert messages.code("INSERT INTO tma1_messages (ts, content) VALUES (7, 'no'), (8, 1)") == 1004
    expected = {"changed": [1], "second": [2], "third": [3], "reused": [6]}
    assert {word: search(messages, word) for word in expected} == expected
    assert [indexed(messages, word) for word in ("first", "fourth", "last", "no")] == [0] * 4
    messages.run("TRUNCATE tma1_messages")
    assert indexed(messages, "second") == 0


def test_an_index_added_later_holds_the_earlier_rows(store):
    store.run("CREATE TABLE tma1_messages (ts TIMESTAMP TIME INDEX, content STRING)")
    put(store, {1: "earlier"})
    store.run("ALTER TABLE tma1_messages MODIFY COLUMN content SET FULLTEXT INDEX")
    assert search(store, "earlier") == [1]


def test_the_index_misses_nothing_that_a_scan_finds(messages):
    chance = random.Random(1)
    texts = {ts: "".join(chance.choices("aB1éЖİK手机テก _/—", k=12)) for ts in range(300)}
    put(messages, texts)
    for text in chance.sample(list(texts.values()), 200):
        start = chance.randrange(12)
        term = text[start : start + chance.randint(1, 5)]
        if set(term) & set("テก"):
            scan = f"instr(lower(content), lower({quote(term)})) > 0"
        else:
            scan = f"matches_term(lower(content), lower({quote(term)}))"
        assert search(messages, term) == matching(messages, scan), term
