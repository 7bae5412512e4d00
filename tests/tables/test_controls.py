import argparse
import json

from streamlit.testing.v1 import AppTest

from mllab.cli.reading import add_inspect


def inspect(capsys, *arguments):
    parser = argparse.ArgumentParser()
    add_inspect(parser.add_subparsers())
    args = parser.parse_args(["inspect", *map(str, arguments)])
    args.run(args)
    return capsys.readouterr().out


def test_inspect(tmp_path, capsys):
    path = tmp_path / "t.csv"
    path.write_text("zip,x\n10,4\n20,-999\n10,5\n20,6\n")
    assert "--missing=x=-999" in inspect(capsys, path)
    about = json.loads(inspect(capsys, path, "--json", "--kind", "zip=category", "--missing=x=-999"))
    assert about["rows"] == 4
    assert [(column["kind"], column["missing"]) for column in about["columns"]] == [
        ("category", 0),
        ("number", 1),
    ]


def page():
    import streamlit as st

    from mllab import read_table
    from mllab.ui.reading import reading_controls

    table = read_table(b"a;b\n1;x\n2;y\n", kinds={"a": "category"})
    st.session_state["options"] = reading_controls(table, "file")


def test_controls_show_what_was_detected_and_return_changes():
    app = AppTest.from_function(page, default_timeout=30).run()
    menus = {menu.label: menu for menu in app.selectbox}
    assert (menus["Separator"].value, app.session_state["options"]) == ("Semicolon", None)
    menus["First row"].select("Data").run()
    assert app.session_state["options"] == {"header": False}
