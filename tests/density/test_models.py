"""The estimators against SciPy, scikit-learn and numerical integration."""

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics.pairwise import haversine_distances
from sklearn.neighbors import KernelDensity

from mllab.estimators.globe import GlobeKde
from mllab.estimators.kde import Kde
from mllab.tasks.density.models import MODELS

KERNELS = ["gaussian", "tophat", "epanechnikov"]


def fitted(id, X, scaling="standard", places=False):
    model = MODELS[id]
    return model.build(scaling, places, 0, **{param.name: None for param in model.params}).fit(X)


def on_grid(model, across, up):
    rows = np.dstack(np.meshgrid(across, up, indexing="ij")).reshape(-1, 2)
    return np.exp(model.score_samples(rows)).reshape(len(across), len(up))


@pytest.mark.parametrize("scaling", ["standard", "minmax", "none"])
@pytest.mark.parametrize("id", MODELS)
def test_a_density_integrates_to_one_and_to_its_own_margin_and_samples(id, scaling):
    rng = np.random.default_rng(1)
    X = (rng.normal(size=(120, 2)) @ [[1, 0.6], [0, 1]] + 4 * rng.integers(0, 2, (120, 1))) * [300, 40] + [
        5000,
        0,
    ]
    model = fitted(id, X, scaling)
    across, up = np.linspace(2000, 9000, 260), np.linspace(-500, 700, 260)
    margin = np.trapezoid(on_grid(model, across, up), up)
    assert np.trapezoid(margin, across) == pytest.approx(1, abs=0.025)
    assert np.abs(margin - on_grid(model, across, [np.nan])[:, 0]).mean() < 0.012 * margin.max()
    drawn = model.sample(5000, rng)[:, 0]
    assert (
        stats.kstest(drawn, lambda x: np.interp(x, across, margin.cumsum() / margin.sum())).statistic < 0.03
    )


@pytest.mark.parametrize("kernel", KERNELS)
def test_a_kde_is_scikit_learns_but_for_one_rows_worth_of_background(kernel):
    X = np.random.default_rng(0).normal(size=(600, 3))
    theirs = KernelDensity(kernel=kernel, bandwidth=0.9).fit(X).score_samples(X[:40] / 2)
    assert Kde(kernel, 0.9).fit(X).score_samples(X[:40] / 2) == pytest.approx(theirs, abs=0.01)


def test_the_single_gaussian_is_scipys():
    X = np.random.default_rng(0).normal(size=(200, 3)) @ [[1, 2, 0], [0, 50, 1], [0, 0, 0.5]]
    theirs = stats.multivariate_normal(X.mean(axis=0), np.cov(X.T, bias=True)).logpdf(X)
    assert fitted("gaussian", X).score_samples(X) == pytest.approx(theirs)


TIED = {
    "whole numbers": lambda rng: rng.normal(0, 3, 400).round(),
    "ratings": lambda rng: rng.integers(1, 6, 400),
    "each row ten times": lambda rng: rng.normal(size=40).repeat(10),
}


@pytest.mark.parametrize("kind", TIED)
@pytest.mark.parametrize("id", MODELS)
def test_ties_make_no_spikes(id, kind):
    x = TIED[kind](np.random.default_rng(2)).astype(float)[:, None]
    assert np.exp(fitted(id, x).score_samples(x)).max() * x.std() < 1


@pytest.mark.parametrize("id", ["histogram", "kde", "kde_tophat", "kde_epanechnikov"])
def test_a_wild_row_is_possible_and_spoils_no_other(id):
    x = np.random.default_rng(0).normal(size=(500, 1))
    assert -40 < fitted(id, x).score_samples(np.array([[30.0]]))[0] < -10
    assert fitted(id, np.vstack([x, [[1e9]]])).score_samples(x).mean() == pytest.approx(-1.42, abs=0.08)


@pytest.mark.parametrize("kernel", KERNELS)
def test_the_globe_has_no_edge_at_the_date_line(kernel):
    rng = np.random.default_rng(0)
    places = np.c_[rng.normal(65, 4, 100), (rng.normal(180, 12, 100) + 180) % 360 - 180]
    model = GlobeKde(kernel, 5.0).fit(places)
    latitudes, longitudes = np.linspace(20, 90, 141), np.linspace(-180, 180, 361)
    density = on_grid(model, latitudes, longitudes)
    assert np.trapezoid(np.trapezoid(density, longitudes), latitudes) == pytest.approx(1, abs=0.015)
    assert density[90, 0] == pytest.approx(density[90, -1], rel=0.01)
    arcs = np.degrees(haversine_distances(np.radians(model.sample(300, rng)), np.radians(places)))
    assert np.quantile(arcs.min(axis=1), 0.95) < 12
