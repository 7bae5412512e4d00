import json
import shutil
import subprocess
import uuid

import pytest

from tests.browser import free_port, wait_until
from tests.conftest import need


@pytest.fixture(scope="session")
def s3_options(tmp_path_factory):
    """SeaweedFS, a real S3-compatible server, with one bucket."""
    weed = need(shutil.which("weed"), "needs SeaweedFS on PATH; .ci/services installs it")
    import s3fs

    folder, ports = tmp_path_factory.mktemp("s3"), {}
    while len(set(ports.values())) < 8:
        parts = ("master", "volume", "filer", "s3")
        ports = {f"{part}.port{kind}": free_port() for part in parts for kind in ("", ".grpc")}
    user = {"name": "test", "credentials": [{"accessKey": "test", "secretKey": "test"}], "actions": ["Admin"]}
    (folder / "users.json").write_text(json.dumps({"identities": [user]}))
    flags = {"ip": "127.0.0.1", "ip.bind": "127.0.0.1", "dir": folder, "s3.config": folder / "users.json"}
    flags |= {"master.telemetry": "false", "s3.port.iceberg": 0, "master.volumeSizeLimitMB": 16, **ports}
    flags |= {"volume.max": 30, "volume.minFreeSpace": 0, "master.peers": "none"}
    command = [weed, "server", "-s3", *(f"-{name}={value}" for name, value in flags.items())]
    options = {"key": "test", "secret": "test", "endpoint_url": f"http://127.0.0.1:{ports['s3.port']}"}

    def ready():
        try:
            fs = s3fs.S3FileSystem(**options, config_kwargs={"retries": {"max_attempts": 0}})
            fs.mkdirs("shares", exist_ok=True)
            fs.pipe_file("shares/ready", b"yes")
        except Exception:
            return False
        return True

    with (
        subprocess.Popen(command, stderr=subprocess.DEVNULL) as server,
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        patch.setenv("NO_PROXY", "127.0.0.1")
        try:
            wait_until(ready)
            yield options
        finally:
            server.kill()


@pytest.fixture(params=["folder", "s3"])
def url(request, tmp_path, monkeypatch):
    """An empty store of each kind, named by MLLAB_STORE."""
    found = str(tmp_path / "store [2026]")
    if request.param == "s3":
        import fsspec.config

        monkeypatch.setitem(fsspec.config.conf, "s3", request.getfixturevalue("s3_options"))
        found = f"s3://shares/{uuid.uuid4().hex}[a]"
    monkeypatch.setenv("MLLAB_STORE", found)
    return found
