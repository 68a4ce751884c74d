"""Bytes to text and back, without loss. A byte-order mark stays in the text, as U+FEFF."""

import codecs
import re
from pathlib import Path
from typing import NamedTuple

from planctl.model.errors import PlanError

_NAMES = {"utf-8": "UTF-8", "utf-16-le": "UTF-16", "utf-16-be": "UTF-16", "cp1252": "Windows-1252"}


class Decoded(NamedTuple):
    """`warning` is a message and the line that it is about."""

    text: str
    encoding: str = "utf-8"
    warning: tuple[str, int] | None = None


def decode(data: bytes, path: Path | None) -> Decoded:
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        raise PlanError("encoding", "UTF-32 is not supported; save the file as UTF-8", path)
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        decoded = _decode_utf16(data, path)
    else:
        decoded = _decode_bytewise(data)
    if "\0" in decoded.text:
        message = "this is a binary file, or UTF-16 without a byte-order mark: it holds NUL bytes"
        raise PlanError("binary", message, path)
    return decoded


def _decode_utf16(data: bytes, path: Path | None) -> Decoded:
    encoding = "utf-16-le" if data.startswith(codecs.BOM_UTF16_LE) else "utf-16-be"
    try:
        return Decoded(data.decode(encoding), encoding)
    except UnicodeDecodeError as error:
        raise PlanError("encoding", f"damaged UTF-16 at byte {error.start}: {error.reason}", path) from None


def _decode_bytewise(data: bytes) -> Decoded:
    try:
        return Decoded(data.decode())
    except UnicodeDecodeError as error:
        line = len(data[: error.start + 1].splitlines())
    text = data.decode("utf-8", "surrogateescape")
    if len(text) < len(data):  # some bytes do form multi-byte UTF-8
        return Decoded(text, "utf-8", ("bytes that are not UTF-8; they are kept as they are", line))
    if re.search(rb"[\x01-\x08\x0e-\x19].*?[\x01-\x08\x0e-\x19]", data[:4096], re.S):
        return Decoded("\0")  # neither UTF-8 nor free of control codes: binary
    return Decoded(data.decode("cp1252", "surrogateescape"), "cp1252", ("not UTF-8; read as Windows-1252", line))


def encode(text: str, encoding: str, path: Path | None) -> bytes:
    """The bytes for `text`, refused unless they would be read back as `text`."""
    try:
        data = text.encode(encoding, "strict" if encoding.startswith("utf-16") else "surrogateescape")
    except UnicodeEncodeError as error:
        message = f"{_NAMES[encoding]} cannot hold {text[error.start]!r}; reword it, or save the file as UTF-8"
        raise PlanError("encoding", message, path) from None
    if decode(data, path).text != text:
        message = f"the new text would not read back from {_NAMES[encoding]}; save the file as plain UTF-8"
        raise PlanError("encoding", message, path)
    return data
