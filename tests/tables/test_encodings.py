import pytest

import mllab


@pytest.mark.parametrize("rows", [6, 3000])
@pytest.mark.parametrize(
    ("encoding", "labels"),
    [
        ("gbk", ["男", "女"]),
        ("gbk", ["合格", "不合格"]),
        ("cp932", ["はい", "いいえ"]),
        ("cp1252", ["sí", "no"]),
        ("utf-8", ["★", "½"]),
    ],
)
def test_two_labels_among_many_numbers_are_enough(encoding, labels, rows):
    text = "id,size,label\n" + "".join(f"C{n:04},{n}.5,{labels[n % 2]}\n" for n in range(rows))
    assert set(mllab.read_table(text.encode(encoding)).frame["label"]) == set(labels)


def test_the_first_accent_may_come_late():
    text = "size,town\n" + "1.5,Bonn\n2.5,Kiel\n" * 30_000 + "3.5,München\n"
    assert mllab.read_table(text.encode("cp1252")).frame["town"].iloc[-1] == "München"


@pytest.mark.parametrize(
    ("encoding", "header"),
    [
        ("cp1252", "Hour,Temperature(°C),Dew point(°C)"),
        ("cp1252", "hour,wind °,speed"),
        ("cp1252", "rooms,area (m²),price (£)"),
        ("cp1250", "číslo,město,výška"),
        ("cp1251", "номер,площадь,цена"),
        ("gbk", "编号,面积,价格"),
        ("big5", "編號,面積,價格"),
        ("cp949", "번호,면적,가격"),
    ],
)
def test_a_header_above_many_numbers_is_enough(encoding, header):
    table = mllab.read_table(
        (header + "\n" + "".join(f"{n},{n % 40}.5,3\n" for n in range(8760))).encode(encoding)
    )
    assert list(table.frame) == header.split(",")
    assert next(letter for letter in header if not letter.isascii()) in table.notes[0]


def test_accents_stored_apart_from_their_letters():
    assert mllab.read_table("Ho\u0308he,n\nKo\u0308ln,1\n".encode()).frame["Höhe"][0] == "Köln"


def test_prices_in_pounds():
    text = "item,price\n" + "".join(f"tea,£{n}.50\n" for n in range(300))
    assert mllab.read_table(text.encode("cp1252")).frame["price"][2] == 2.5
