"""The tables of the store."""

import sqlite3

STORE_VERSION = 2
TABLES = [
    """CREATE TABLE history (
        id INTEGER PRIMARY KEY, dataset TEXT NOT NULL, request TEXT NOT NULL UNIQUE, author TEXT NOT NULL,
        time TEXT NOT NULL, undoes INT, outcome TEXT
    )""",
    """CREATE TABLE sightings (
        change INT NOT NULL REFERENCES history, recording INT NOT NULL, settles INT NOT NULL, episode INT NOT NULL,
        revision TEXT NOT NULL, listing TEXT NOT NULL, content INT NOT NULL, length INT, pictures TEXT NOT NULL,
        places TEXT NOT NULL
    )""",
    """CREATE TABLE edits (
        change INT NOT NULL REFERENCES history, recording INT NOT NULL, part TEXT NOT NULL, item TEXT NOT NULL,
        value TEXT NOT NULL
    )""",
    "CREATE INDEX history_by_dataset ON history (dataset, id)",
    "CREATE INDEX sightings_by_change ON sightings (change)",
    "CREATE INDEX edits_by_change ON edits (change)",
]


def create(database: sqlite3.Connection) -> None:
    for statement in [*TABLES, f"PRAGMA user_version = {STORE_VERSION}"]:
        database.execute(statement)
