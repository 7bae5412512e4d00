import argparse
import json

from streamlit.testing.v1 import AppTest

from mllab.cli.inspect import add_inspect
from tests.tables.files import CASES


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
    from mllab.ui.reading import offers, reading_panel

    table = read_table(st.session_state["file"], **st.session_state.setdefault("options", {}))
    for draw in (lambda table: offers(table, st.session_state.setdefault("confirmed", set())), reading_panel):
        if (options := draw(table)) is not None:
            st.session_state["options"] = options
            st.rerun()


def widget(kind, option):
    return next(one for one in kind if one.key.startswith(f"reading.{option}."))


def opened(file, **options):
    app = AppTest.from_function(page, default_timeout=30)
    app.session_state["file"], app.session_state["options"] = file, options
    return app.run()


def press(app, label):
    next(button for button in app.button if label in button.label).click().run()
    assert not app.exception
    return app.session_state["options"]


def test_controls_show_the_reading_and_follow_change_after_change():
    app = opened(b"a;b\n1;x\n2;y\n3;x\n99;y\n", kinds={"a": "category"})
    assert widget(app.selectbox, "separator").value == "Semicolon"
    for line in (2, 3, 1):
        widget(app.number_input, "skip_rows").set_value(line).run()
        assert app.session_state["options"] == {"skip_rows": line - 1}
        assert widget(app.number_input, "skip_rows").value == line
    widget(app.text_input, "missing").set_value("99, -1").run()
    widget(app.selectbox, "header").select("Data").run()
    assert app.session_state["options"] == {"skip_rows": 0, "header": False, "missing": {"*": ["99", "-1"]}}
    for _ in range(3):
        press(app, "Undo")
    assert app.session_state["options"] == {}
    assert widget(app.selectbox, "header").value == "Column names"


def test_an_accepted_offer_can_be_undone():
    app = opened(b"zip,x\n10,4\n20,-999\n10,5\n20,6\n")
    assert press(app, "as missing") == {"missing": {"x": ["-999"]}}
    assert press(app, "Undo") == {}


def test_another_encoding_is_one_click_away():
    app = opened("πόλη,τιμή\nΑθήνα,1\nΠάτρα,2\n".encode("cp1253"))
    assert press(app, "πόλη") == {"encoding": "cp1253"}


def test_sheet_buttons_work_after_a_kind_was_changed():
    app = opened((CASES / "office_export.xlsx").read_bytes(), kinds={"geo": "category"})
    assert press(app, "Structure") == {"sheet": "Structure"}
