"""Pages that fail."""

from streamlit.testing.v1 import AppTest


def test_an_unexpected_error_goes_to_the_log_and_not_to_the_page(caplog):
    def page():
        from mllab.ui.guard import guarded

        with guarded():
            raise OSError("/srv/secret")

    app = AppTest.from_function(page, default_timeout=60).run()
    assert "Something went wrong" in app.error[0].value and "secret" not in app.error[0].value
    assert not app.exception and "/srv/secret" in caplog.text
