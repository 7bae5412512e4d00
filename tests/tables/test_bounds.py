"""Small files that stand for huge tables or pictures."""

import gzip
import io
import zipfile

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image

from mllab import InputError, read_table
from mllab.tables import isolation, limits
from mllab.tables.pictures import read_picture
from tests.tables.files import CASES, workbook

ROWS = [["a", "b", "c"], *([i % 7, i * 1.5, "xy"[i % 2]] for i in range(30))]


@pytest.mark.parametrize("place", ["H3", "XFD5000", "XFD1048576", "stray_cell.ods"])
def test_the_table_beside_a_stray_cell_is_read(place, monkeypatch):
    monkeypatch.setenv("MLLAB_MEMORY", "400")
    table = read_table(CASES / place if "." in place else workbook(ROWS, **{place: "oops"}))
    assert [list(table.frame), *table.frame.to_numpy().tolist()] == ROWS
    assert "oops" in table.notes[0]


def test_a_repeated_shared_string_is_refused():
    row = b'<row><c t="s"><v>0</v></c><c><v>1</v></c></row>'
    with zipfile.ZipFile(CASES / "plants.xlsx") as plain, zipfile.ZipFile(file := io.BytesIO(), "w") as long:
        for name in plain.namelist():
            part = plain.read(name).replace(b">About<", b">" + b"w" * 32_000 + b"<")
            long.writestr(name, part.replace(b"</sheetData>", row * 5000 + b"</sheetData>"))
    with limits.memory(50 * limits.MB), pytest.raises(InputError, match="50 MB of memory"):
        read_table(file)


@pytest.mark.parametrize("nested", [False, True])
def test_a_repeated_parquet_text_is_refused(nested):
    texts = pa.DictionaryArray.from_arrays(np.zeros(500_000, np.int32), ["w" * 10_000])
    column = pa.ListArray.from_arrays(range(0, 500_001, 5), texts) if nested else texts
    pq.write_table(pa.table({"t": column}), file := io.BytesIO(), store_schema=False)
    with limits.memory(100 * limits.MB), pytest.raises(InputError, match="limit"):
        read_table(file)


def test_text_is_held_to_the_allowance(monkeypatch):
    file = gzip.compress(b"a,b,c\n" + b"1,2,3\n" * 50_000)
    monkeypatch.setenv("MLLAB_MEMORY", "2")
    with pytest.raises(limits.TooLarge):
        read_table(file)
    with limits.memory(10 * limits.MB):
        assert len(read_table(file).frame) == 50_000


@pytest.mark.parametrize(
    ("text", "cause"),
    [(b"x" * 6_000_000, "A line"), (b"\n" * 21_000_000, "lines"), (b'a","b\n' * 9000, "quote")],
    ids=["long", "blank", "quotes"],
)
def test_text_that_would_take_too_long_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        read_table(b"a,b\n1,2\n" + text + b'"')


def test_decoding_is_stopped_in_time(monkeypatch):
    monkeypatch.setattr(isolation, "MOST_SECONDS", 0)
    with pytest.raises(InputError, match="seconds"):
        read_table(CASES / "plain.ods")


def saved(picture, form, **options):
    picture.save(file := io.BytesIO(), form, **options)
    return file.getvalue()


def test_a_picture_comes_upright_and_small_enough():
    exif = Image.Exif()
    exif[0x0112] = 6  # turned by a quarter
    picture = read_picture(saved(Image.new("RGB", (80, 40), "white"), "JPEG", exif=exif), within=(20, 20))
    assert (picture.size, picture.getpixel((0, 0))) == ((10, 20), (255, 255, 255, 255))


def test_sixteen_bits_of_grey_are_scaled():
    grey = Image.fromarray(np.full((2, 2), 0x8000, np.uint16))
    assert read_picture(saved(grey, "PNG")).getpixel((0, 0)) == (128, 128, 128, 255)


def test_pictures_that_are_too_large_or_broken_are_refused():
    file = saved(Image.new("1", (5000, 5000)), "PNG")
    with limits.memory(100 * limits.MB), pytest.raises(limits.TooLarge):
        read_picture(file)
    with pytest.raises(InputError, match="no picture"):
        read_picture(file[:100])
