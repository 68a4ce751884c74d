"""The Lark grammars, and their loading.

Building the LALR tables takes longer than a whole quick command, so they are kept in the user's private
cache folder. Lark's own cache is not used: it unpickles a predictable file in the shared temporary folder.
"""

import hashlib
import marshal
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import lark

from planctl.model.dates import ISO_STAMP, OTHER_STAMP
from planctl.model.dialect import Dialect
from planctl.model.errors import PlanError
from planctl.model.status import Status
from planctl.model.text import UNSEEN
from planctl.model.vocabulary import PHASE_WORD, STATUS_LABEL_WORD, TASK_WORD, WORD_MARKERS
from planctl.storage import atomic, lock
from planctl.storage.private import private_folder

_SLASH = r"\/"
_DIGEST_SIZE = 64
_FORMAT = 3  # of the cached tables

# A rule's name, its length, and the symbols that it keeps: the place of each, and whether it is an inline rule.
# Those are None for the usual rule, which keeps them all and has none inline.
Rule = tuple[str, int, tuple[tuple[int, bool], ...] | None]
# What Lark makes of a grammar, as plain data, which loads faster than Lark's own saved parser.
Tables = tuple[
    dict[str, str],  # each terminal's pattern
    list[Rule],
    dict[int, dict[str, int]],  # for each state and symbol, the state to shift to, or ~N to reduce by rule N
    dict[int, list[str]],  # the terminals to try in each state, in order
    dict[str, int],  # each start rule's first state
    dict[str, int],  # and its last
]


class Grammar:
    """The `.lark` files, of which the later extend the first, and the terminals that they leave to us."""

    def __init__(self, files: tuple[str, ...], terminals: tuple[tuple[str, str], ...] = ()) -> None:
        self.files = files
        self.terminals = terminals


_shared_grammar = cache(Grammar)  # a grammar is a key, by identity, for each line that is parsed
WORK = Grammar(("work",))
REQUIREMENTS = Grammar(("requirements",))


@cache
def plan_grammar(dialect: Dialect) -> Grammar:
    """What the dialect states, or the model needs too, is spelled there alone."""
    terminals = {"_UNSEEN": f"[{UNSEEN}]", "_TASK": TASK_WORD, "_PHASE": PHASE_WORD, "_STATUS_LABEL": STATUS_LABEL_WORD}
    terminals |= {"_ISO_STAMP": ISO_STAMP, "_OTHER_STAMP": OTHER_STAMP}
    terminals["_ID"] = f"(?:{'|'.join(dialect.ids)})"
    for status in Status:
        markers = dialect.markers.get(status, "").strip()
        spellings = [WORD_MARKERS.get(status), markers and f"[{re.escape(markers)}]"]
        terminals[f"_{status.name}"] = "|".join(filter(None, spellings)) or "(?!)."
    return _shared_grammar(("plan", *dialect.syntax), tuple(terminals.items()))


def build(grammar: Grammar, starts: tuple[str, ...], strict: bool = False) -> lark.Lark:
    return lark.Lark(_rules(grammar), parser="lalr", start=list(starts), maybe_placeholders=False, strict=strict)


def load(grammar: Grammar, starts: tuple[str, ...]) -> Tables:
    """For these start rules alone, so that a command loads only the tables that it uses.

    A cache that is missing, damaged or unwritable only costs time.
    """
    stem = _cache_stem(grammar)
    if stem is None:
        return _tables_of(build(grammar, starts))
    path = f"{stem}-{'-'.join(starts)}.tables"
    with suppress(OSError), open(path, "rb", buffering=0) as stream:
        stored = stream.read()
        if _digest(stored[_DIGEST_SIZE:]) == stored[:_DIGEST_SIZE]:
            tables: Tables = marshal.loads(stored[_DIGEST_SIZE:])
            return tables
    tables = _tables_of(build(grammar, starts))
    _store(tables, Path(path))
    return tables


def _tables_of(built: lark.Lark) -> Tables:
    front: Any = built.parser
    table, numbers = front.parser.parser.parse_table, {rule: number for number, rule in enumerate(built.rules)}
    actions = {
        state: {_name(symbol): to if isinstance(to, int) else ~numbers[to] for symbol, (_, to) in row.items()}
        for state, row in table.states.items()
    }
    return (
        {_name(terminal.name): terminal.pattern.to_regexp() for terminal in built.terminals},
        [(_name(rule.origin.name), len(rule.expansion), _kept(rule.expansion)) for rule in built.rules],
        actions,
        {state: [_name(terminal.name) for terminal in lexer.terminals] for state, lexer in front.lexer.lexers.items()},
        table.start_states,
        table.end_states,
    )


def _name(name: str) -> str:
    return sys.intern("".join(name))  # some of Lark's names are tokens


def _kept(symbols: Sequence[Any]) -> tuple[tuple[int, bool], ...] | None:
    kept = tuple(
        (at, not symbol.is_term and symbol.name.startswith("_"))
        for at, symbol in enumerate(symbols)
        if not (symbol.is_term and symbol.filter_out)
    )
    return None if kept == tuple((at, False) for at in range(len(symbols))) else kept


@cache
def _cache_stem(grammar: Grammar) -> Path | None:
    folder, key = private_folder(), f"{_source(grammar)}{_FORMAT}{lark.__version__}{sys.version_info[:2]}"
    return folder and folder / f"{grammar.files[-1]}-{_digest(key.encode()).hex()[:20]}"


def _digest(data: bytes) -> bytes:
    return hashlib.blake2b(data).digest()  # built in, where the first use of SHA-256 starts OpenSSL


@cache
def _rules(grammar: Grammar) -> lark.load_grammar.Grammar:
    rules: lark.load_grammar.Grammar = lark.load_grammar.load_grammar(_source(grammar), "<string>", [], False)[0]
    return rules


def _source(grammar: Grammar) -> str:
    rules = [Path(__file__).with_name(f"{name}.lark").read_text(encoding="utf-8") for name in grammar.files]
    terminals = [f"{name}: /{pattern.replace('/', _SLASH)}/" for name, pattern in grammar.terminals]
    return "\n".join([*rules, *terminals, ""])


def _store(tables: Tables, path: Path) -> None:
    data = marshal.dumps(tables)
    with suppress(OSError, PlanError), lock.locked(path.parent, timeout=0):
        atomic.replace(path, _digest(data) + data)
