"""The tables of the store, and the migration to them from format 1."""

import json
import sqlite3
from dataclasses import dataclass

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


@dataclass
class _Former:
    """A recording, as far as the rows of format 1 have been gone through."""

    number: int
    content: int = 0
    verdict: str | None = None
    note: tuple[str, int | None] = ("", None)


def migrate_format_1(database: sqlite3.Connection) -> None:
    """Format 1 stored the whole review with each change. Its tables stay in the file, untouched."""
    create(database)
    rows = database.execute(
        """SELECT id, dataset, episode, verdict, note, step, time, revision, COALESCE(content, 0)
           FROM changes JOIN reviews ON change = id WHERE NOT undone ORDER BY id, reviews.rowid"""
    ).fetchall()
    by_content: dict[tuple[str, int, int], _Former] = {}
    by_revision: dict[tuple[str, int, str], _Former] = {}
    for count, (change, dataset, episode, verdict, note, step, time, revision, content) in enumerate(rows, 1):
        history = change, dataset, f"format-1-{change}", time
        database.execute("INSERT OR IGNORE INTO history VALUES (?, ?, ?, '', ?, NULL, NULL)", history)
        # A review that was made before its episode had been read has no digest.
        former = by_content.get((dataset, episode, content)) or by_revision.get((dataset, episode, revision))
        if former is None or (content and former.content not in (0, content)):
            former = _Former(count)
        by_revision[dataset, episode, revision] = former
        if content:
            by_content[dataset, episode, content], former.content = former, content
        sighting = change, former.number, episode, revision, former.content
        database.execute("INSERT INTO sightings VALUES (?, ?, 0, ?, ?, '', ?, NULL, '', '[]')", sighting)
        edits: list[tuple[str, str, object]] = []
        if verdict != former.verdict:
            edits.append(("verdict", "", verdict))
        if (note, step) != former.note:
            value = {"text": note, "step": step, "author": "", "time": time} if note else None
            edits.append(("note", f"format-1-{former.number}", value))
        for part, item, given in edits:
            edit = change, former.number, part, item, json.dumps(given)
            database.execute("INSERT INTO edits VALUES (?, ?, ?, ?, ?)", edit)
        former.verdict, former.note = verdict, (note, step)
