import pytest

from mllab import InputError, read_table

ROWS = {"city": ["Oslo", "Rome", "Oslo"], "n": [3, 40, 7], "x": [1.5, 2.25, -3.0]}
BODY = "Oslo,3,1.5\nRome,40,2.25\nOslo,7,-3\n"
PLAIN = "city,n,x\n" + BODY


def read(text, **options):
    return read_table(text.encode(), **options)


def cells(table):
    return table.frame.astype(object).where(table.frame.notna(), None).to_dict("list")


@pytest.mark.parametrize(
    "text",
    [
        PLAIN.replace(",", ";").replace(".", ","),
        PLAIN.replace(",", "\t"),
        PLAIN.replace(",", "|"),
        PLAIN.replace(",", "，"),
        PLAIN.replace(",", "   "),
        PLAIN.replace(",", ", "),
        PLAIN.replace("\n", "\r"),
        PLAIN.replace("\n", "\r\r\n"),
        PLAIN.replace("\n", ",\n"),
        "city,n,x\n" + BODY.replace("\n", ",\n"),
        "sep=:\n" + PLAIN.replace(",", ":"),
        "Sales, by city\n\n" + PLAIN,
        "Sales,,\n,,\n" + PLAIN,
        "Exported,2024-01-05\nBy,Ann\n\n" + PLAIN,
        "# made by a logger, v2\n# " + PLAIN,
        "Place,Measures,\n" + PLAIN,
        "city,n,x\n,pcs,kg\n" + BODY,
        PLAIN + "Total,50,0.75\n",
        PLAIN + "\nSource: the city office\n",
        PLAIN.replace("Rome", ",,\n   \ncity,n,x\nRome") + ",,\n",
        "".join(f'"{line}"\n' for line in PLAIN.splitlines()),
        'city  n  x\n"Oslo"  3  1.5\nRome 40\t2.25\n  Oslo   7  -3 \n',
        "```csv\n" + PLAIN + "```\n",
    ],
)
def test_the_same_table_in_other_shapes(text):
    assert cells(read(text)) == ROWS


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("price\n1,5\n2,25\n3,5\n", [1.5, 2.25, 3.5]),
        ("city\nNew York\nLos Angeles\nSan Jose\n", ["New York", "Los Angeles", "San Jose"]),
        ("remark\ngood, cheap\nbad\nfine\n", ["good, cheap", "bad", "fine"]),
        ("5\n7\n9", [5, 7, 9]),
    ],
)
def test_one_column(text, values):
    assert list(cells(read(text)).values()) == [values]


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        (BODY, ["column_1", "column_2", "column_3"], 3),
        ("a,x\nb,y\na,y\nb,x\n", ["column_1", "column_2"], 4),
        ("1,2,3\n4,5,6\n7,8,9\n", ["column_1", "column_2", "column_3"], 3),
        ("1.5,2,,,\n2.5,3,4,5,6\n3.5,1,4,2,6\n", [f"column_{i}" for i in range(1, 6)], 3),
        ("0,1,2\n0.5,1.5,2\n0.1,3,7\n", ["0", "1", "2"], 2),
        ("country,2019,2020\nPeru,1.5,2\nChad,3,4\n", ["country", "2019", "2020"], 2),
        ("a,a,,a_2\n1,2,3,4\n5,6,7,9\n", ["a", "a_3", "column_3", "a_2"], 2),
        (
            '"a.b[0]","say ""hi""","two\nlines",>50K\n1,2,3,4\n',
            ["a.b[0]", 'say "hi"', "two\nlines", ">50K"],
            1,
        ),
        ('"x","y"\n"r1",1,5\n"r2",2,3\n"r3",4,4\n', ["column_1", "x", "y"], 3),
    ],
)
def test_names(text, names, rows):
    frame = read(text).frame
    assert (list(frame), len(frame)) == (names, rows)


def test_a_long_row_is_reported_by_line():
    table = read('a,b\n1,"x\ny"\n2,y,z\n3,x\n4,y\n5\n')
    assert cells(table) == {"a": [1, 3, 4, 5], "b": ["x\ny", "x", "y", None]}
    assert "line 4" in table.notes[0]
    assert "line 7" in table.notes[1]


def test_unclosed_quotes_swallow_no_rows():
    assert read('a,b\n1,"x\n2,y\n3,"z\n4,w\n').frame["a"].tolist() == [1, 2, 3, 4]


def test_a_title_does_not_make_spaces_the_separator():
    assert list(read("Monthly report\na\tb\n1\t2\n3\t5\n4\t4\n").frame) == ["a", "b"]


def test_a_company_called_total_stays():
    assert len(read("firm,n\nShell,3\nBP,4\nEni,2\nTotal,5\n").frame) == 4


def test_options_overrule_the_guesses():
    assert read(PLAIN, header=False).frame.shape == (4, 3)
    assert read(PLAIN, separator="none").frame.shape == (3, 1)
    assert cells(read("a,b,c\nd,e,f\n" + PLAIN, skip_rows=2)) == ROWS


@pytest.mark.parametrize(
    "options",
    [
        {"encoding": "nope"},
        {"separator": "ab"},
        {"header": 2},
        {"kinds": {"z": "id"}},
        {"kinds": {"n": "int"}},
    ],
)
def test_bad_options_are_refused(options):
    with pytest.raises(InputError):
        read(PLAIN, **options)
