"""All reading of data. Import a name from the part that owns it: sources, readers, model, formats, errors or limits."""

import os

# Arrow's default allocator takes 4 ms to start and keeps tens of megabytes that were freed.
os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
