"""Files as people save them give the clean file's result."""

import re

import pytest
from support import fixture

VARIANTS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "no final newline": lambda text: text.rstrip().encode(),
    "trailing spaces": lambda text: text.replace("\n", " \t\n").encode(),
    "blank lines": lambda text: re.sub(r"\n(?=[^|])", "\n\n", text).encode(),
    "tabs": lambda text: text.replace("\n  ", "\n\t").replace("# ", "#\t").encode(),
    "no-break spaces": lambda text: re.sub(r"(?<=[#\]:-]) ", "\xa0", text).encode(),
    "line above the title": lambda text: f"Draft\n\n{text}".encode(),
    "upper-case headings": lambda text: re.sub(r"(?m)^#.*|^</?\w+>$", lambda found: found[0].upper(), text).encode(),
    "setext": lambda text: re.sub(r"(?m)^## (?:\d\. )?(.*)", r"\1\n-----", text).encode(),
    "emoji": lambda text: re.sub(r"(?m)^(## |### (?=Phase))", r"\1🍞 ", text).encode(),
}
READINGS = {
    "plans/bakery.md": [
        ("count", lambda value: value),
        ("tasks", lambda tasks: [(t["id"], t["title"], t["status"], t["depends"], t["tags"]) for t in tasks]),
        ("log", lambda entries: [entry["timestamp"] for entry in entries]),
        ("meta get", lambda value: value),
        ("status", lambda status: [(phase["number"], phase["total"]) for phase in status["phases"]]),
    ],
    "work/WORK.md": [
        ("work show", lambda value: [(tag, bool(body)) for tag, body in value["understanding"].items()]),
        ("work entries", lambda found: [(e["id"], e["types"], e["task"], e["timestamp"]) for e in found]),
        ("work status", lambda status: status["percent"]),
        ("work log New --type VISION --dry-run", lambda entry: (entry["id"], "| LOG-004 |" in entry["diff"])),
    ],
    "work/INBOX.md": [("inbox list", lambda loops: [(p["id"], p["status"].lower(), p["date"]) for p in loops])],
}


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("name", READINGS)
def test_variant(cli, project, name, variant):
    def readings(data):
        (project / "file.md").write_bytes(data)
        return [pick(cli(line, "-f", "file.md", "--json").json) for line, pick in READINGS[name]]

    assert readings(VARIANTS[variant](fixture(name))) == readings(fixture(name).encode())
