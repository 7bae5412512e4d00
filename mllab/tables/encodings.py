"""Bytes to text, and how the same bytes would read in other encodings."""

import codecs
import contextlib
import re

import chardet

from mllab.core.errors import InputError
from mllab.core.wording import quoted
from mllab.tables.remarks import Remark

UNICODE = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]
# Each further candidate makes chardet misread more files in these; the others are offered.
DETECTED = [*UNICODE, "cp1252", "cp1250", "cp1251", "gb18030", "big5hkscs", "cp932", "cp949"]
LEGACY = {
    "cp1252": "Western European",
    "gb18030": "Simplified Chinese",
    "big5hkscs": "Traditional Chinese",
    "cp932": "Japanese",
    "cp949": "Korean",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1257": "Baltic",
    "mac_roman": "Western, Mac",
    "cp850": "Western, DOS",
}
SAMPLED_BYTES = 200_000
# Controls, operators, box drawing and private use.
NO_WORDS = re.compile("[\x80-\x9f\u2200-\u25ff\ue000-\uf8ff]")
WESTERN = b"the words of the table"  # with no language around them, chardet takes £ and ² for Polish letters
BETWEEN_WORDS = re.compile(rb"[,;\t\r\n][-0-9.,;\t\r\n ]*")


def as_utf8(data: bytes, given: str | None) -> tuple[bytes, str]:
    """The text as UTF-8, and the encoding that it had."""
    encoding = (
        given or chardet.detect(_words(data), include_encodings=DETECTED, compat_names=False)["encoding"]
    )
    if encoding is None:
        raise InputError("The file is binary data, not a table. Choose a CSV, Excel or Parquet file.")
    if not given and encoding in ("ascii", "utf-8"):
        return data, "utf-8"
    try:
        return data.decode(encoding).encode().removeprefix(codecs.BOM_UTF8), encoding
    except LookupError as error:
        raise InputError(f"The encoding {quoted(encoding)} is unknown. Try utf-8, cp1252 or gbk.") from error


def encoding_remarks(data: bytes, encoding: str) -> list[Remark]:
    """For text that is not Unicode: some words as read, and as each other encoding reads them."""
    if codecs.lookup(encoding).name.startswith(("utf", "ascii")):
        return []
    words = _words(data)
    readings = {encoding: _some(words.decode(encoding, "replace"))}
    for name in LEGACY:
        with contextlib.suppress(UnicodeError):
            readings[name] = _some(words.decode(name))
    called = f"{LEGACY[encoding]} ({encoding})" if encoding in LEGACY else encoding
    text = f"Read the text as {called}: {quoted(readings[encoding])}."
    first_of = {shown: name for name, shown in reversed(readings.items())}
    offers = [
        Remark(text, f"{quoted(shown)} ({LEGACY[name]})", "encoding", name)
        for name, shown in readings.items()
        if name != encoding and first_of[shown] == name and not NO_WORDS.search(shown)
    ]
    return offers or [Remark(text)]


def _words(data: bytes) -> bytes:
    """The first distinct cells that are not plain ASCII. Numbers, ids and repeats would drown them."""
    starts = range(0, len(data), SAMPLED_BYTES)
    start = next((start for start in starts if not data[start : start + SAMPLED_BYTES].isascii()), 0)
    sample = data[start : data.find(b"\n", start + SAMPLED_BYTES) + 1 or None]
    words = {word.translate(None, b"0123456789"): word for word in BETWEEN_WORDS.split(sample)}.values()
    if b"\0" in sample:  # UTF-16, or no text at all
        return b",".join(words) or sample
    if sample.isascii():
        return sample
    return b",".join([*(word for word in words if not word.isascii()), WESTERN])


def _some(text: str) -> str:
    """A few words, short enough for a button, that between them show several letters beyond ASCII."""
    words, letters = [], set[str]()
    for word in re.findall(r'[^,"| ]{0,12}[^\0-\x7f][^,"| ]{0,7}', text):
        if new := {letter for letter in word if not letter.isascii()} - letters:
            words.append(word)
            letters |= new
        if len(words) == 3:
            break
    return ", ".join(words)
