"""Runs DuckDB for engine.py. It is a script, which imports nothing of the project.

DuckDB's own limits do not cover what a single function allocates, and it cannot be interrupted inside one. So the
limits are this process's. Each request and each answer is an Arrow stream, with its text in the schema's metadata.
"""

import faulthandler
import signal
import sys
from typing import Any

CONFIG = {
    "enable_external_access": False,
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
    "default_null_order": "nulls_last",
    "temp_directory": "",
    "threads": 1,
}
# As in Python's casefold, the letters that `lower` leaves with two spellings get one.
SETUP = """
CREATE MACRO casefold(text) AS replace(replace(lower(text), 'ß', 'ss'), 'ς', 'σ');
CREATE MACRO mentions(text, part) AS contains(casefold(text), casefold(part));
SET TimeZone = 'UTC';
SET lock_configuration = true;
"""


def limit_memory(extra_bytes: int) -> None:
    """Only Linux enforces this limit. Elsewhere DuckDB's own limit and the time limit remain."""
    if sys.platform == "linux":
        import resource

        with open("/proc/self/statm") as sizes:
            most = int(sizes.read().split()[5]) * resource.getpagesize() + extra_bytes
        given = resource.getrlimit(resource.RLIMIT_DATA)[0]
        if given == resource.RLIM_INFINITY or most < given:
            resource.setrlimit(resource.RLIMIT_DATA, (most, most))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def serve(memory_bytes: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    sys.modules["pandas"] = None  # type: ignore[assignment]  # Importing it would double the time to start.
    import duckdb
    import pyarrow as pa

    def send(table: Any) -> None:
        with pa.ipc.new_stream(sys.stdout.buffer, table.schema) as stream:
            stream.write_table(table)
        sys.stdout.buffer.flush()

    database = duckdb.connect(config=CONFIG | {"memory_limit": f"{memory_bytes}B"})  # type: ignore[arg-type]
    database.execute(SETUP)
    database.from_arrow(pa.table({"row": pa.nulls(1)})).to_arrow_table()  # It imports the rest before the clock runs.
    limit_memory(memory_bytes)
    send(pa.table({}))
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        table = pa.ipc.open_stream(sys.stdin.buffer).read_all()
        request = table.schema.metadata
        faulthandler.dump_traceback_later(float(request[b"seconds"]), exit=True)
        try:
            if table.num_columns:
                database.register("t", table)
            answer = database.sql(request[b"sql"].decode()).to_arrow_table()
        except (duckdb.Error, pa.ArrowException, MemoryError, OSError) as error:
            answer = pa.table({}, metadata={"error": str(error) or type(error).__name__})
        faulthandler.cancel_dump_traceback_later()
        send(answer)
        database.unregister("t")


if __name__ == "__main__":
    serve(int(sys.argv[1]))
