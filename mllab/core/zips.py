"""Reading a member of a zip that a stranger made."""

import zipfile

JSON_VALUE_BYTES = 64  # what Python takes for a value that JSON can write in two characters


def read_member(archive: zipfile.ZipFile, name: str) -> bytes:
    """It takes no more memory than its header says."""
    member = archive.getinfo(name)
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("zipfile unpacks other methods without a bound")
    with archive.open(member) as file:
        # Without a size, zipfile would unpack a gigabyte before it noticed that the header had lied.
        return file.read(member.file_size + 1)


def parsed_size(text: bytes) -> int:
    """The most memory that this JSON can take once it is parsed."""
    return len(text) + JSON_VALUE_BYTES * sum(map(text.count, (b",", b"[", b"{")))
