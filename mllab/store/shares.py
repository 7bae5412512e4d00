"""A folder for each share. Its manifest is written last, so a share exists whole or not at all."""

import contextlib
import errno
import hashlib
import json
import logging
import os
import re
import threading
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import fsspec

from mllab.core.errors import InputError
from mllab.store.keys import name_of, token_of

FORMAT = 2
MANIFEST = "manifest.json"
FETCHERS = 16  # requests at once, since a bucket takes long to answer each
DAY = 86_400
UNFINISHED_LIFE = 3600  # seconds; a share without a manifest may still be being written by another server

MISSING = "This link does not work: it has expired, was deleted, or was not copied whole. Ask for a new one."
EXPIRED = "This link has expired. Ask for a new one."
DAMAGED = "What this link points to has been damaged. Ask for a new one."
TOO_NEW = "This link was made by a newer mllab. Ask whoever runs this server to update it."
FULL = (
    "The store is full, so nothing was shared. Share results only, or ask whoever runs this server for room."
)
UNAVAILABLE = (
    "The store of shared links cannot be used just now. Try again, or tell whoever runs this server."
)

log = logging.getLogger("mllab")
_writing = threading.Lock()


@contextlib.contextmanager
def _plain_errors() -> Iterator[None]:
    """Each file system has errors of its own, and they hold paths and addresses."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        log.exception("the store failed")
        full = getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        raise InputError(FULL if full else UNAVAILABLE) from error


class Share(Mapping[str, bytes]):
    """Its files by name, each fetched and checked when it is asked for."""

    def __init__(self, fs: Any, folder: str, manifest: dict[str, Any]) -> None:
        self._fs, self._folder, self.manifest = fs, folder, manifest
        self.expires = float(manifest["expires"])
        self._digests = dict(manifest["files"])

    def __getitem__(self, name: str) -> bytes:
        digest = self._digests[name]
        with _plain_errors():
            try:
                content = self._fs.cat_file(f"{self._folder}/{name}")
            except FileNotFoundError:
                raise InputError(DAMAGED) from None
        if hashlib.sha256(content).hexdigest() != digest:
            raise InputError(DAMAGED)
        return bytes(content)

    def __contains__(self, name: object) -> bool:
        return name in self._digests

    def __iter__(self) -> Iterator[str]:
        return iter(self._digests)

    def __len__(self) -> int:
        return len(self._digests)


class Store:
    """It names one file at a time, since fsspec's `cat`, `rm` and `mv` take a path with [ ] for a pattern."""

    def __init__(self, url: str, limit: float) -> None:
        """`limit` is the most bytes that all shares together may take."""
        with _plain_errors():
            # Other servers may write to the same store, so no listing of it stays true.
            self._fs, root = fsspec.url_to_fs(url, use_listings_cache=False)
        self._root, self._limit = root.rstrip("/"), limit
        self.folder: str | None = self._root if "file" in self._fs.protocol else None  # if on this computer
        self.in_memory = "memory" in self._fs.protocol

    def save(self, key: str, files: Mapping[str, bytes], days: float) -> float:
        """Returns when it expires."""
        folder, expires = self._folder(token_of(key)), time.time() + days * DAY
        digests = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
        with _writing, _plain_errors():
            if self.sweep() + sum(map(len, files.values())) > self._limit:
                raise InputError(FULL)
            try:
                if self.folder:
                    os.makedirs(folder, 0o700, exist_ok=True)
                for name, content in files.items():
                    self._write(f"{folder}/{name}", content)
                self._publish(folder, {"format": FORMAT, "expires": expires, "files": digests})
            except Exception:
                with contextlib.suppress(Exception):
                    self._remove(folder)
                raise
        return expires

    def open(self, token: str) -> Share:
        folder = self._folder(token)
        with _plain_errors():
            share = self._read(folder)
        if share.expires <= time.time():
            raise InputError(EXPIRED)
        return share

    def keep(self, key: str, days: float) -> None:
        """Let it expire so many days from now."""
        with _writing, _plain_errors():
            manifest = self.open(token_of(key)).manifest
            self._publish(self._folder(token_of(key)), manifest | {"expires": time.time() + days * DAY})

    def delete(self, key: str) -> None:
        with _writing, _plain_errors():
            self._remove(self._folder(token_of(key)))

    def sweep(self) -> int:
        """Remove what has expired or was never finished, and nothing else. Returns the bytes that remain."""
        folders: dict[str, dict[str, Any]] = defaultdict(dict)
        with _plain_errors():
            depth = 2 if self.folder else None  # a bucket is listed fastest whole
            for path, about in self._fs.find(self._root, maxdepth=depth, detail=True).items():
                folder, _, name = path.rpartition("/")
                if re.fullmatch(re.escape(self._root) + "/[0-9a-f]{40}", folder):
                    folders[folder][name] = about
            paths = [f"{folder}/{MANIFEST}" for folder, files in folders.items() if MANIFEST in files]
            with ThreadPoolExecutor(FETCHERS) as threads:
                manifests = {path: threads.submit(self._fs.cat_file, path) for path in paths}
            for folder, files in list(folders.items()):
                # What cannot be understood stays: it may be the work of a later release.
                with contextlib.suppress(ValueError, KeyError, TypeError, NotImplementedError, OSError):
                    if MANIFEST in files:
                        end = json.loads(manifests[f"{folder}/{MANIFEST}"].result())["expires"]
                    else:
                        end = self._fs.modified(f"{folder}/{min(files)}").timestamp() + UNFINISHED_LIFE
                    if end <= time.time():
                        self._remove(folder)
                        del folders[folder]
        return sum(about["size"] for files in folders.values() for about in files.values())

    def _folder(self, token: str) -> str:
        return f"{self._root}/{name_of(token)}"

    def _read(self, folder: str) -> Share:
        try:
            manifest = json.loads(self._fs.cat_file(f"{folder}/{MANIFEST}"))
            if manifest["format"] <= FORMAT:
                return Share(self._fs, folder, manifest)
        except FileNotFoundError:
            raise InputError(MISSING) from None
        except ValueError, KeyError, TypeError:
            raise InputError(DAMAGED) from None
        raise InputError(TOO_NEW)

    def _write(self, path: str, content: bytes) -> None:
        with self._fs.open(path, "wb") as file:
            file.write(content)
            if self.folder:
                file.flush()
                os.fsync(file.fileno())

    def _publish(self, folder: str, manifest: dict[str, Any]) -> None:
        path, content = f"{folder}/{MANIFEST}", json.dumps(manifest).encode()
        if self.folder:
            self._write(f"{path}.new", content)
            os.replace(f"{path}.new", path)
        else:  # a bucket shows an object whole or not at all
            self._write(path, content)

    def _remove(self, folder: str) -> None:
        # The manifest goes first, so that a share is never seen half gone.
        for path in sorted(self._fs.find(folder), key=lambda path: path != f"{folder}/{MANIFEST}"):
            with contextlib.suppress(FileNotFoundError):
                self._fs.rm_file(path)
        with contextlib.suppress(OSError):  # a bucket has no folders
            self._fs.rmdir(folder)
