from types import SimpleNamespace

import pytest

from mllab.ui.sharing import manage


@pytest.mark.parametrize("here", ["", "/", "/regression", "/clustering", "/~/+/density"])
@pytest.mark.parametrize("home", ["https://example.org", "https://example.org/mllab"])
def test_a_link_is_the_same_from_whichever_page_it_is_listed(home, here, monkeypatch):
    monkeypatch.setattr(manage.st, "context", SimpleNamespace(url=home + here))
    assert manage.address("regression", share="a-b_1") == f"{home}/regression?share=a-b_1"
