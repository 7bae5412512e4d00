import json
import os
import signal
import subprocess
import sys

import fsspec
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from mllab.core.errors import InputError
from mllab.store import parts, places, shares
from mllab.store.keys import name_of, new_key, token_of
from mllab.store.places import share_store, will_last
from mllab.store.shares import Store
from tests.conftest import need

FILES = {"a.json": b"[1]", "b.parquet": b"PAR1" * 100}


def saved(days=1, files=FILES):
    share_store().save(key := new_key(), files, days)
    return key


def opened(key):
    return dict(share_store().open(token_of(key)))


def contents(url):
    fs, root = fsspec.url_to_fs(url, use_listings_cache=False)
    return {path: fs.cat_file(path) for path in fs.find(root) if path != root}  # S3 may list an empty folder


def test_a_share_comes_back_and_the_store_holds_neither_secret(url):
    key, other = saved(), saved(files={"a.json": b"[2]"})
    assert (opened(key), opened(other)) == (FILES, {"a.json": b"[2]"})
    assert len(bytes.fromhex(token_of(key))) == 16
    assert key not in str(contents(url)) and token_of(key) not in str(contents(url))


def test_only_the_sharers_key_deletes_and_nothing_is_left(url):
    key = saved()
    share_store().delete(token_of(key))
    assert opened(key) == FILES
    share_store().delete(key)
    assert not contents(url)
    with pytest.raises(InputError, match="was deleted"):
        opened(key)


def test_a_share_expires_when_its_sharer_says_and_is_then_swept_away(url):
    kept, short = saved(), saved()
    share_store().keep(kept, 7)
    assert (
        share_store().open(token_of(kept)).expires - share_store().open(token_of(short)).expires > 5 * 86400
    )
    share_store().keep(short, -1)
    with pytest.raises(InputError, match="has expired"):
        opened(short)
    share_store().sweep()
    assert opened(kept) == FILES and len(contents(url)) == 3


def test_a_full_store_refuses_and_evicts_nothing(url, monkeypatch):
    monkeypatch.setenv("MLLAB_STORE_LIMIT", "0.01")
    key = saved()
    before = contents(url)
    with pytest.raises(InputError, match="store is full"):
        saved(files={"big.parquet": bytes(9_800)})
    assert contents(url) == before and opened(key) == FILES


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.json", b"[2]", "damaged"),
        ("manifest.json", b'{"format": 1, "exp', "damaged"),
        ("manifest.json", b'{"format": 999}', "newer mllab"),
    ],
)
def test_a_changed_file_is_a_plain_message_and_is_never_swept(url, name, content, message):
    key = saved()
    fs, root = fsspec.url_to_fs(url)
    fs.pipe_file(f"{root}/{name_of(token_of(key))}/{name}", content)
    with pytest.raises(InputError, match=message):
        opened(key)
    share_store().sweep()
    assert len(contents(url)) == 3


def test_an_altered_token_finds_nothing(url):
    token = token_of(saved())
    for altered in (token[:-1], token + "0", "", "../" + token, name_of(token), "*"):
        with pytest.raises(InputError, match="not copied whole"):
            share_store().open(altered)


def test_a_store_that_cannot_be_used_keeps_its_path_to_itself(tmp_path):
    (tmp_path / "file").touch()
    for url in (str(tmp_path / "file" / "store"), "nonsense://place"):
        with pytest.raises(InputError) as refusal:
            Store(url, 1e6).save(new_key(), FILES, 1)
        assert str(refusal.value) == shares.UNAVAILABLE


@pytest.mark.parametrize("step", [1, 2, 3])
def test_a_server_killed_mid_share_harms_no_earlier_link(tmp_path, monkeypatch, step):
    monkeypatch.setenv("MLLAB_STORE", str(tmp_path))
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "mine.txt").touch()
    earlier, key = saved(), new_key()
    before = contents(str(tmp_path))
    script = f"""
import itertools, os
from mllab.store.places import share_store
steps = itertools.count(1)
os.fsync = lambda file: next(steps) == {step} and os.kill(os.getpid(), 9)
share_store().save({key!r}, {FILES!r}, 1)"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == -signal.SIGKILL
    assert opened(earlier) == FILES
    with pytest.raises(InputError, match="does not work"):
        opened(key)
    share_store().sweep()
    assert contents(str(tmp_path)) != before  # for all that it knows, another server is still writing
    monkeypatch.setattr(shares, "UNFINISHED_LIFE", -1)
    share_store().sweep()
    assert contents(str(tmp_path)) == before


def test_a_disk_that_fills_refuses_the_share_and_harms_no_other(tmp_path):
    private = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    mount = f"mount -t tmpfs -o size=256k tmpfs '{tmp_path}'"
    need(sys.platform == "linux" and not subprocess.run([*private, mount]).returncode, "needs a small disk")
    script = """
import json, os
from mllab import InputError
from mllab.store.keys import token_of
from mllab.store.places import share_store
store = share_store()
store.save("first", {"a": b"1"}, 1)
try:
    store.save("huge", {"a": bytes(100_000), "b": bytes(300_000)}, 1)
except InputError as error:
    store.save("next", {"a": bytes(200_000)}, 1)
    first = store.open(token_of("first"))["a"].decode()
    print(json.dumps([str(error), first, len(os.listdir(store.folder))]))"""
    command = [*private, f'{mount} && exec "$0" -c "$1"', sys.executable, script]
    done = subprocess.run(command, env={**os.environ, "MLLAB_STORE": str(tmp_path)}, capture_output=True)
    assert json.loads(done.stdout) == [shares.FULL, "1", 2]


def test_an_endpoint_that_is_set_after_fsspec_was_imported_is_used(s3_options, monkeypatch):
    monkeypatch.setitem(fsspec.config.conf, "s3", {"key": "test", "secret": "test"})
    monkeypatch.setenv("FSSPEC_S3_ENDPOINT_URL", s3_options["endpoint_url"])
    monkeypatch.setenv("MLLAB_STORE", "s3://shares/late")
    assert share_store()._fs.endpoint_url == s3_options["endpoint_url"]  # before anything is sent
    assert opened(saved()) == FILES


def test_which_stores_will_last(tmp_path, monkeypatch):
    monkeypatch.setattr(places, "CONTAINER_FILES", ())
    monkeypatch.setattr(places, "CONTAINER_VARIABLES", ("DYNO",))
    monkeypatch.setattr(os.path, "ismount", lambda path: str(path) in ("/", "/volume"))

    def lasting():
        return [
            will_last(Store(url, 1)) for url in ("/shares", "/volume/shares", str(tmp_path), "memory://x")
        ]

    assert lasting() == [True, True, False, False]
    monkeypatch.setenv("DYNO", "web.1")
    assert lasting() == [False, True, False, False]
    monkeypatch.setattr(places, "APP_HOME", places.Path("/mount/src/mllab"))
    assert not any(lasting())


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    st.lists(
        arrays.arrays(
            st.sampled_from(["bool", "int8", "uint16", "int64", "float32", "float64"]),
            arrays.array_shapes(min_dims=0, min_side=0),
        )
    )
)
def test_arrays_come_back_exactly(given_arrays):
    files = parts.with_arrays("x", {"arrays": given_arrays, "plain": [np.float32(0.5), None, "名"]})
    back = parts.read_with_arrays("x", files)
    assert back["plain"] == [0.5, None, "名"]
    for one, other in zip(given_arrays, back["arrays"], strict=True):
        np.testing.assert_array_equal(other, one, strict=True)


def test_a_frame_comes_back_with_its_types():
    frame = pd.DataFrame(
        {
            "价格.元": [1.5, np.nan, -np.inf],
            "big": [2**62, 0, -1],
            "code": pd.Categorical([10, None, 2]),
            "flag": pd.Categorical([True, False, None]),
            "size": pd.Categorical(["S", "L", "S"], ["S", "M", "L"], ordered=True),
            "day": pd.to_datetime(["2020-01-01", None, "1900-02-03"]),
            "": ["NA", None, "a\nb"],
        }
    )
    pd.testing.assert_frame_equal(parts.from_parquet(parts.to_parquet(frame)), frame)
