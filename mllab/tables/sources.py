"""From a path or an upload to the bytes of one table, unpacked."""

import bz2
import gzip
import io
import lzma
import os
import re
import tarfile
import zipfile
import zlib
from pathlib import Path, PurePosixPath
from typing import IO, Any

from mllab.core.errors import InputError
from mllab.core.wording import listed, quoted
from mllab.tables import limits
from mllab.tables.remarks import Remark

REMEDY = "Choose a CSV, Excel or Parquet file."
NOT_TABLES = {
    rb"%PDF-": "a PDF",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|BM....\0\0\0\0|RIFF....WEBP": "a picture",
    rb"SQLite format 3": "a database",
    rb"Rar!\x1a|7z\xbc\xaf|\x28\xb5\x2f\xfd": "an archive other than zip, tar, gzip, bzip2 or xz",
    rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype|html|head|table|\?xml)[\s>]": "a web page or XML",
    rb"\{\\rtf": "a text document",
    rb"version https://git-lfs": "a Git LFS pointer",
}
FORMATS = {
    rb"PK\x03\x04|\xd0\xcf\x11\xe0": "workbook",
    rb"PAR1\x15": "parquet",
    rb"\$FL[23]@": "spss",
    rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01": "stata",
}
# Matched without a byte-order mark and the zeros of UTF-16.
TEXT_FORMATS = {
    rb"(?i)(\s|%[^\n]*+)*+@relation\s": "arff",
    rb'(\s|(//|```)[^\n]*+)*+((\[\s*)?\{\s*"|\[\s*\]\s*$|\[\s*\[[^\[\]]*\]\s*[,\]])': "json",
}
COMPRESSED: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, rb"BZh\d1AY": bz2.open, b"\xfd7zXZ": lzma.open}
WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
TABLE_SUFFIXES = {".csv", ".tsv", ".tab", ".data", ".xlsx", ".xls", ".xlsb", ".ods", ".parquet"}
TABLE_SUFFIXES |= {".arff", ".jsonl", ".ndjson", ".sav", ".zsav", ".dta"}
UNPACKING_ERRORS = (OSError, EOFError, RuntimeError, ValueError, zlib.error, lzma.LZMAError)


def load(source: Any) -> tuple[bytes, str]:
    """The bytes and the name of a path, bytes or a file object."""
    if isinstance(source, str | os.PathLike):
        return _load_path(source), Path(source).name
    if isinstance(source, bytes | bytearray | memoryview):
        limits.check_bytes(len(source))
        return bytes(source), "table"
    if not hasattr(source, "read"):
        raise InputError(f"A {type(source).__name__} cannot be read. Pass a path, bytes or a DataFrame.")
    try:
        if getattr(source, "seekable", bool)():
            source.seek(0)  # an upload that was read before stands at its end
        return _read_bounded(source), Path(str(getattr(source, "name", "table"))).name
    except InputError:
        raise
    except (OSError, ValueError) as error:
        raise InputError('The file object cannot be read. Pass one that is open in "rb" mode.') from error


def unpack(data: bytes, member: str | int | None) -> tuple[bytes, list[str], str | None]:
    """The content of a compressed file, the files that an archive holds, and the one chosen."""
    try:
        for magic, opener in COMPRESSED.items():
            if re.match(magic, data):
                data = _read_bounded(opener(io.BytesIO(data)))
        if data[257:263] in (b"ustar\0", b"ustar "):
            with tarfile.open(fileobj=io.BytesIO(data), mode="r:") as tar:
                names, chosen = _choose({item.name: item.size for item in tar if item.isfile()}, member)
                return _read_bounded(tar.extractfile(chosen) or io.BytesIO()), names, chosen
        if data.startswith((b"PK\x03\x04", b"PK\x05\x06")) and not _is_workbook(data):
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                sizes = {item.filename: item.file_size for item in archive.infolist() if not item.is_dir()}
                names, chosen = _choose(sizes, member)
                limits.check_bytes(sizes[chosen])
                data = _read_bounded(archive.open(chosen))
            if data.startswith(b"PK\x03\x04") and not _is_workbook(data):
                raise InputError("The archive holds another archive. Unpack it and choose the table.")
            return data, names, chosen
    except InputError:
        raise
    except (*UNPACKING_ERRORS, zipfile.BadZipFile, tarfile.TarError) as error:
        raise InputError("The file is damaged or has a password. Save or download it again.") from error
    return data, [], None


def format_of(data: bytes) -> str:
    for signature, what in NOT_TABLES.items():
        if re.match(signature, data[:1024], re.DOTALL):
            raise InputError(f"The file is {what}, not a table. {REMEDY}")
    text = data[:100_000].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff")
    for signatures, start in ((FORMATS, data), (TEXT_FORMATS, text)):
        for signature, form in signatures.items():
            if re.match(signature, start):
                return form
    return "text"


def other_parts(noun: str, names: list[str], chosen: str) -> list[Remark]:
    """Say which sheet or archived file was read, and offer the next few."""
    others = [name for name in names if name != chosen]
    text = f"Read the {noun} {quoted(chosen)}, not {listed(others)}."
    return [Remark(text, f"Read {quoted(name)}", "sheet", name) for name in others[:3]]


def _load_path(source: str | os.PathLike[str]) -> bytes:
    path, shown = Path(os.path.expanduser(source)), " ".join(str(source).split())[:300]
    if "\0" in str(source):
        raise InputError("That is no file's name. To read a file's content, pass it as bytes.")
    if "://" in str(source):
        raise InputError("Web addresses are not read. Download the file and pass its path.")
    try:
        if path.is_dir():
            raise InputError(f'"{shown}" is a folder. Name a file inside it.')
        limits.check_bytes(path.stat().st_size)
        with path.open("rb") as file:
            return file.read() if path.is_file() else _read_bounded(file)
    except FileNotFoundError as error:
        raise InputError(f'The file "{shown}" does not exist. Check its name and folder.') from error
    except OSError as error:
        raise InputError(f'"{shown}" cannot be opened ({error.strerror}). Check the path.') from error


def _read_bounded(file: IO[Any]) -> bytes:
    content = io.BytesIO()
    while piece := file.read(1 << 22):
        content.write(piece.encode() if isinstance(piece, str) else piece)
        limits.check_bytes(content.tell())
    return content.getvalue()


def unpacked_size(data: bytes) -> int:
    if not data.startswith(b"PK"):
        return len(data)
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return sum(item.file_size for item in archive.infolist())


def _is_workbook(data: bytes) -> bool:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        names = set(archive.namelist())
        if names & WORKBOOK_PARTS:
            return True
    if "[Content_Types].xml" in names:
        raise InputError(f"The file is an Office document, not a table. {REMEDY}")
    return False


def _choose(sizes: dict[str, int], member: str | int | None) -> tuple[list[str], str]:
    names = [name for name in sizes if not PurePosixPath(name).name.startswith(".")]
    if not names:
        raise InputError(f"The archive is empty. {REMEDY}")
    if member in names:
        return names, str(member)
    return names, max(names, key=lambda name: (Path(name).suffix.lower() in TABLE_SUFFIXES, sizes[name]))
