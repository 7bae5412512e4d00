"""t-SNE on a short schedule."""

import numpy as np


def tsne(X: np.ndarray, perplexity: float = 30, seed: int = 0) -> np.ndarray:
    """A map of the rows in two dimensions."""
    from openTSNE import TSNE

    model = TSNE(
        perplexity=min(perplexity, (len(X) - 1) / 3),
        early_exaggeration_iter=60,
        n_iter=240,
        theta=0.8,
        neighbors="exact",
        negative_gradient_method="bh",
        initialization="pca" if min(X.shape) > 1 else "random",
        random_state=seed,
    )
    return np.array(model.fit(X))
