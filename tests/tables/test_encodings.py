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
