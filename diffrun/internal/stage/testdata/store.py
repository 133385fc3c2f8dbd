"""Leaves a database with every kind of table and value, all still in its write-ahead log."""

import os
import sqlite3

os.umask(0o022)
db = sqlite3.connect(os.path.expanduser("~/vault"), isolation_level=None)
db.executescript("""
    PRAGMA journal_mode = WAL;
    PRAGMA user_version = 3;
    CREATE TABLE audit (id INTEGER PRIMARY KEY AUTOINCREMENT, at TIMESTAMP);
    INSERT INTO audit (at) VALUES ('2024-01-02 03:04:05');
    CREATE TABLE cache (x);
    INSERT INTO cache VALUES (random());
    CREATE TABLE empty (a, "b ""c");
    CREATE TABLE keyed (a, b, PRIMARY KEY (b, a)) WITHOUT ROWID;
    INSERT INTO keyed VALUES (1, 'z'), (3, 'y'), (2, 'y');
    CREATE TABLE kinds (rowid);
    INSERT INTO kinds VALUES (9223372036854775807), (1.0), (NULL), (''),
        (x''), (x'00ff'), (CAST(x'6100ff' AS TEXT));
    CREATE VIRTUAL TABLE notes USING fts5(body);
    INSERT INTO notes (rowid, body) VALUES (7, 'a note');
    CREATE VIRTUAL TABLE terms USING fts5(body, content='');
    INSERT INTO terms VALUES ('word');
    CREATE TABLE vectors_chunks (v);
    INSERT INTO vectors_chunks VALUES (1);
    PRAGMA writable_schema = ON;
    INSERT INTO sqlite_master VALUES ('table', 'vectors', 'vectors', 0,
        'CREATE VIRTUAL TABLE vectors USING unknown(v)');
    BEGIN;
    INSERT INTO keyed VALUES (0, 'never committed');
""")
os._exit(0)
