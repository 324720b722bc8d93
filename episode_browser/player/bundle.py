"""The browser's modules as one script, and its styles as one sheet.

A page would need several round trips for the modules, and a file or a notebook has no server to ask at all. Each module
becomes a function that returns its exports. The ESLint rule in tests/web/lint/joinable.js has the same three patterns,
and refuses all code that they would get wrong.
"""

import json
import posixpath
import re
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path

WEB = Path(__file__).parents[1] / "web"
IMPORT = re.compile(r'^import (\{[^}]*\}) from "([^"]+)";$', re.MULTILINE)
EXPORT = re.compile(r"^export (?=(?:async )?(?:class|const|function\*?) (\w+))", re.MULTILINE | re.ASCII)
TYPES = re.compile(r"^ */\*\*(?:(?!\*/).)*\*/\n", re.MULTILINE | re.DOTALL)
LOADER = "const $loaded = {};\nconst $load = (name) => ($loaded[name] ??= $modules[name]());\n"


@cache
def _module(name: str) -> tuple[str, list[str]]:
    """Returns the module as a function, and the names of the modules that it imports."""
    code, needs = TYPES.sub("", (WEB / name).read_text(encoding="utf-8")), []

    def loading(statement: re.Match[str]) -> str:
        needs.append(posixpath.normpath(posixpath.join(posixpath.dirname(name), statement[2])))
        return f"const {statement[1]} = $load({json.dumps(needs[-1])});"

    body = EXPORT.sub("", IMPORT.sub(loading, code))
    return f"{json.dumps(name)}() {{\n{body}\nreturn {{ {', '.join(EXPORT.findall(code))} }};\n}},\n", needs


@cache
def bundle(*entries: str) -> str:
    """Returns an expression whose value is a function from one of the entries to that module's exports."""
    needs, waiting = dict[str, list[str]](), list(entries)
    while waiting:
        name = waiting.pop()
        if name not in needs:
            needs[name] = _module(name)[1]
            waiting += needs[name]
    modules = "".join(_module(name)[0] for name in TopologicalSorter(needs).static_order())  # refuses a cycle
    return f'(() => {{\n"use strict";\nconst $modules = {{\n{modules}}};\n{LOADER}return $load;\n}})()'


@cache
def style_sheet() -> str:
    return "\n".join(path.read_text(encoding="utf-8") for path in sorted(WEB.rglob("*.css")))
