"""Reviews in SQLite. Rows are only ever added, so two tabs cannot overwrite each other and any change can be undone."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

from ..loaders import DatasetError, data_folder

FORMAT_VERSION = 1
VERDICTS = ("keep", "drop")
BUSY_S = 30
TABLES = [
    "CREATE TABLE changes (id INTEGER PRIMARY KEY, dataset TEXT NOT NULL, undone INT NOT NULL DEFAULT 0)",
    """CREATE TABLE reviews (
        change INT NOT NULL REFERENCES changes, episode INT NOT NULL, verdict TEXT, note TEXT NOT NULL, step INT,
        time TEXT NOT NULL, revision TEXT NOT NULL, content INT
    )""",
    "CREATE INDEX by_dataset ON changes (dataset)",
    "CREATE INDEX by_change ON reviews (change, episode)",
]


@dataclass(frozen=True, slots=True)
class Review:
    episode: int
    verdict: str | None
    note: str
    step: int | None
    """That of the note."""
    time: str
    revision: str
    """The Hub commit, or a stamp of the metadata files, at which it was made."""
    content: int | None
    """A digest of the episode as it was then; None if it had not been read."""

    @property
    def is_blank(self) -> bool:
        return not (self.verdict or self.note)


def database_path() -> Path:
    return data_folder() / "reviews.sqlite"


@contextmanager
def _database(*, to_write: bool) -> Iterator[sqlite3.Connection | None]:
    """One transaction. None if there is nothing to read yet."""
    path = database_path()
    try:
        if not to_write and not path.exists():
            yield None
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        # The default rollback journal, fully synced: unlike a write-ahead log, it is safe in a network home folder.
        with closing(sqlite3.connect(path, BUSY_S, isolation_level=None)) as database:
            database.execute("BEGIN IMMEDIATE" if to_write else "BEGIN")
            version = database.execute("PRAGMA user_version").fetchone()[0]
            if version > FORMAT_VERSION:
                cause = f"the reviews are in format {version}, from a newer episode-browser"
                raise DatasetError(path.name, cause, "Upgrade to use them; they have not been touched.")
            if to_write and not version:
                for statement in [*TABLES, f"PRAGMA user_version = {FORMAT_VERSION}"]:
                    database.execute(statement)
            yield database if to_write or version else None
            database.execute("COMMIT")
    except (sqlite3.Error, OSError) as error:
        cause = f"the reviews cannot be {'saved' if to_write else 'read'} ({getattr(error, 'strerror', None) or error})"
        remedy = "Check the file and the free space in the data folder, or set EPISODE_BROWSER_DATA to another."
        raise DatasetError(path.name, cause, remedy) from error


def add(dataset: str, reviews: Iterable[Review]) -> int:
    """Saves all of them or none. Returns the number by which to undo that."""
    with _database(to_write=True) as database:
        assert database
        change = database.execute("INSERT INTO changes (dataset) VALUES (?)", [dataset]).lastrowid or 0
        rows = ((change, r.episode, r.verdict, r.note, r.step, r.time, r.revision, r.content) for r in reviews)
        database.executemany("INSERT INTO reviews VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)
        return change


def undo(dataset: str, change: int) -> None:
    with _database(to_write=True) as database:
        assert database
        database.execute("UPDATE changes SET undone = 1 WHERE id = ? AND dataset = ?", [change, dataset])


def learn_contents(dataset: str, revision: str, contents: dict[int, int]) -> None:
    """Completes the reviews that were made at this revision before their episodes were read."""
    with _database(to_write=True) as database:
        assert database
        database.executemany(
            """UPDATE reviews SET content = ? WHERE change IN (SELECT id FROM changes WHERE dataset = ?)
               AND episode = ? AND revision = ? AND content IS NULL""",
            ((content, dataset, episode, revision) for episode, content in contents.items()),
        )


def read(dataset: str, known: tuple[int, int]) -> tuple[tuple[int, int], list[Review], bool]:
    """How far the history now reaches, its reviews from the oldest on, and whether they just add to the `known`."""
    with _database(to_write=False) as database:
        if database is None:
            return (0, 0), [], False
        query = "SELECT COALESCE(MAX(id), 0), COALESCE(SUM(undone), 0) FROM changes WHERE dataset = ?"
        last, undone = database.execute(query, [dataset]).fetchone()
        adds = undone == known[1] and last >= known[0]
        rows = database.execute(
            """SELECT episode, verdict, note, step, time, revision, content FROM changes JOIN reviews ON change = id
               WHERE dataset = ? AND NOT undone AND id > ? ORDER BY id""",
            [dataset, known[0] if adds else 0],
        )
        return (last, undone), [Review(*row) for row in rows], adds
