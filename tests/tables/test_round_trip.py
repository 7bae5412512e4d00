"""Write a random table in a random dialect, and read it back with no options."""

import csv
import datetime
import io
import random

import pandas as pd
import pytest

from mllab import InputError, read_table

NAMES = ["größe", "a.b[0]", 'say "hi"', "价格", "**x**", "net, total", "two\nlines", "p;q", "w"]
LABELS = ["red", "dark blue", "a,b", "x;y", 'q"r', "北京", "two\nlines", ">50K", "None", "a|b"]


def random_file(rng):
    decimal, group = rng.choice([(".", ""), (".", ","), (",", ""), (",", "."), (",", "\xa0")])
    marks = str.maketrans({".": decimal, ",": group})
    date_format = rng.choice(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y"])
    labels, gap = rng.sample(LABELS, 3), rng.choice(["", "?", "#N/A", " "])
    kinds = [
        (lambda: round(rng.uniform(-5000, 5000), 2), lambda value: f"{value:,.2f}".translate(marks)),
        (lambda: rng.randrange(50), str),
        (lambda: rng.choice(labels), str),
        (lambda: f"0{rng.randrange(10, 13)}", str),
        (
            lambda: datetime.datetime(rng.randrange(1990, 2030), rng.randrange(1, 13), rng.randrange(13, 29)),
            lambda value: value.strftime(date_format),
        ),
    ]
    kinds = [kinds[0], *rng.choices(kinds, k=rng.randrange(1, 6))]
    rows = [
        [None if i and row and rng.random() < 0.1 else make() for i, (make, _) in enumerate(kinds)]
        for row in range(rng.randrange(3, 30))
    ]
    names = rng.sample(NAMES, len(kinds))
    text = io.StringIO()
    text.write(rng.choice(["", "", "Monthly report\n\n"]))
    writer = csv.writer(
        text,
        delimiter=rng.choice(",;\t|"),
        lineterminator=rng.choice(["\n", "\r\n"]),
        quoting=rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    )
    writer.writerow(names)
    for row in rows:
        writer.writerow(gap if v is None else write(v) for v, (_, write) in zip(row, kinds, strict=True))
    return text.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"])), names, rows


@pytest.mark.parametrize("seed", range(150))
def test_round_trip(seed):
    data, names, rows = random_file(random.Random(seed))
    frame = read_table(data).frame
    assert list(frame) == names
    assert [[None if pd.isna(cell) else cell for cell in row] for row in frame.to_numpy(object)] == rows


@pytest.mark.parametrize("seed", range(100))
def test_a_damaged_file_is_read_or_refused(seed):
    rng = random.Random(seed)
    data = bytearray(random_file(rng)[0])
    for _ in range(rng.randrange(1, 20)):
        start = rng.randrange(len(data) + 1)
        data[start : start + rng.randrange(30)] = rng.choices(b'",;\n\r\t #\0\\-.1e\xff', k=rng.randrange(4))
    try:
        table = read_table(data)
    except InputError as error:
        assert "\n" not in str(error)
    else:
        assert list(table.kinds) == list(table.frame)
