"""The tables of the store."""

import sqlite3
from collections.abc import Iterable

STORE_VERSION = 3
TABLES_VERSION = 2
"""Format 3 has the tables of format 2, and further parts in `edits`."""
PARTS_OF_FORMAT_3 = ("cut", "outcome", "tag")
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
    for statement in [*TABLES, f"PRAGMA user_version = {TABLES_VERSION}"]:
        database.execute(statement)


def declare_parts(database: sqlite3.Connection, parts: Iterable[str]) -> None:
    """Raises the store's version in the transaction that stores the first part of format 3.

    Release 0.2.0 would take such a part for a task. It reads the version in every transaction, so even a server that
    is running refuses the store from then on. Until then, the two releases can share it.
    """
    if any(part in PARTS_OF_FORMAT_3 for part in parts):
        database.execute(f"PRAGMA user_version = {STORE_VERSION}")
