import pytest

import mllab
from mllab.samples import samples


@pytest.fixture(scope="package")
def digits():
    path = samples()["digits"].path
    return mllab.compare_embeddings(path, "digit", scaling="none", models=["pca", "tsne"])


@pytest.fixture(scope="package")
def penguins():
    """Mixed columns with gaps, on every map."""
    return mllab.compare_embeddings(samples()["penguins"].path, "species")
