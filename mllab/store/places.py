"""Which store this server uses, and whether it will last."""

import os
import tempfile
from pathlib import Path

import fsspec.config

from mllab.core.errors import InputError
from mllab.home import APP_HOME
from mllab.store.shares import Store

DEFAULT_LIMIT_MB, SAMPLE_CACHE_MB = 2000, 200
# Heroku, Cloud Run, Hugging Face Spaces and Kubernetes set these.
CONTAINER_VARIABLES = ("DYNO", "K_SERVICE", "SPACE_ID", "KUBERNETES_SERVICE_HOST")
CONTAINER_FILES = ("/.dockerenv", "/run/.containerenv")
COMMUNITY_CLOUD = "/mount/src"


def share_store() -> Store:
    try:
        limit = float(os.environ.get("MLLAB_STORE_LIMIT") or DEFAULT_LIMIT_MB)
    except ValueError:
        raise InputError("MLLAB_STORE_LIMIT must be a number of megabytes. Mend or unset it.") from None
    # fsspec reads its variables when it is imported, which may be before Streamlit's secrets have set them.
    fsspec.config.set_conf_env(fsspec.config.conf)
    return Store(os.environ.get("MLLAB_STORE") or _own("XDG_DATA_HOME", "~/.local/share"), limit * 1e6)


def sample_cache() -> Store:
    """Results on the sample tables. It only saves time: their links work without it."""
    return Store(_own("XDG_CACHE_HOME", "~/.cache"), SAMPLE_CACHE_MB * 1e6)


def _own(variable: str, default: str) -> str:
    return os.path.join(os.environ.get(variable) or os.path.expanduser(default), "mllab", "shares")


def will_last(store: Store) -> bool:
    if store.folder is None:
        return not store.in_memory
    folder = Path(store.folder).resolve()
    if APP_HOME.is_relative_to(COMMUNITY_CLOUD) or folder.is_relative_to(
        Path(tempfile.gettempdir()).resolve()
    ):
        return False
    contained = any(map(os.path.exists, CONTAINER_FILES)) or any(map(os.environ.get, CONTAINER_VARIABLES))
    # In a container only a mounted volume is kept.
    return not contained or any(map(os.path.ismount, (folder, *folder.parents[:-1])))
