import io
import json
import subprocess
import sys

import pandas as pd
import pytest

from mllab.cli import main
from tests.samples import mixed


@pytest.fixture
def file(tmp_path):
    mixed().drop(columns="review").rename(columns={"size": "size, in m"}).to_csv(
        tmp_path / "t.csv", index=False
    )
    return str(tmp_path / "t.csv")


def test_compare_writes_every_file_and_predict_reads_the_model(file, tmp_path, capsys):
    names = ["report", "workbook", "script", "sklearn-script", "leaderboard", "rows", "save"]
    outputs = [part for name in names for part in (f"--{name}", str(tmp_path / name))]
    choices = [
        "--target",
        "price",
        "--features",
        '"size, in m",colour',
        "--models",
        "linear,knn:k=3",
        "--json",
    ]
    assert main(["compare", "regression", file, *choices, *outputs]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert printed["best"] == "linear" and printed["notes"]
    assert [row["name"] for row in printed["leaderboard"]] == ["Least squares", "k-nearest neighbours (k=3)"]
    assert all((tmp_path / name).stat().st_size > 200 for name in names)
    assert main(["predict", str(tmp_path / "save"), file]) == 0
    answered = pd.read_csv(io.StringIO(capsys.readouterr().out))
    assert len(answered) == 120 and answered["prediction"].corr(answered["price"]) > 0.95


def test_views_are_printed_and_the_report_takes_a_title_comments_and_a_model(file, tmp_path, capsys):
    study = ["compare", "regression", file, "--target", "price", "--models", "linear,knn", "--model", "knn"]
    report = [
        "--report",
        str(tmp_path / "r"),
        "--title",
        "房价",
        "--comments",
        "Ask me.",
        "--views",
        "scores",
    ]
    assert main([*study, *report, "--view", "scores:metric=mae", "--view", "why", "--view", "list"]) == 0
    printed, page = capsys.readouterr().out, (tmp_path / "r").read_text("utf-8")
    assert "MAE by model" in printed and "k-nearest neighbours, held-out rows" in printed
    assert ["method", "Method"] in map(str.split, printed.splitlines())
    assert "<h1>房价</h1>" in page and "Ask me." in page and 'id="scores"' in page and 'id="why"' not in page
    assert "<dt>Chosen model</dt><dd>k-nearest neighbours</dd>" in page


@pytest.mark.parametrize(
    "arguments",
    [
        ["compare", "regression", "FILE", "--target", "colour"],
        ["compare", "regression", "FILE", "--models", "ridge:alpha"],
        ["compare", "regression", "FILE", "--save", "FILE"],
        ["compare", "regression", "FILE", "--k", "3"],
        ["compare", "regression", "FILE", "--set", "data=1"],
        ["compare", "regression", "FILE", "--view", "wy"],
        ["compare", "regression", "FILE", "--models", "linear", "--view", "why:id=3"],
        ["compare", "regression", "FILE", "--title", "For no file"],
        ["compare", "regression", "missing.csv"],
        ["predict", "FILE", "FILE"],
    ],
)
def test_unusable_input_exits_with_2_and_one_line(file, arguments, capsys):
    assert main([file if part == "FILE" else part for part in arguments]) == 2
    printed = capsys.readouterr()
    assert not printed.out and printed.err.startswith("mllab: ") and printed.err.count("\n") == 1


@pytest.mark.parametrize(
    "arguments",
    [
        ["refit", "model.mllab", "t.cleaned.csv", "--save", "t.cleaned.csv"],
        ["compare", "regression", "t.cleaned.csv", "--sklearn-script", "t.py"],
        ["compare", "regression", "t.cleaned.csv", "--rows", "out.csv", "--leaderboard", "./out.csv"],
    ],
)
def test_no_file_is_written_over_the_data_or_another_output(arguments, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (data := tmp_path / "t.cleaned.csv").write_bytes(b"a,b\n1,2\n")
    assert main(arguments) == 2 and "would be lost" in capsys.readouterr().err
    assert list(tmp_path.iterdir()) == [data] and data.read_bytes() == b"a,b\n1,2\n"


def test_help_loads_nothing_heavy():
    code = (
        "import sys, mllab, mllab.cli; print({'numpy', 'pandas', 'sklearn', 'streamlit'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
