"""`mllab app`."""

import argparse
import sys
from pathlib import Path
from typing import Any

from mllab.home import APP_HOME


def add_app(commands: Any) -> None:
    parser = commands.add_parser("app", help="open the dashboard")
    parser.add_argument("--port", type=int, help="default: the first free one from 8501")
    parser.add_argument("--host", default="127.0.0.1", help="default: this computer only")
    parser.set_defaults(run=run)


def run(args: argparse.Namespace) -> None:
    import runpy

    from mllab.engine.executors import executor

    # The workers warm up while the server starts, unless secrets, which it reads later, may set their number.
    if not any((home / ".streamlit/secrets.toml").exists() for home in (Path.home(), Path.cwd(), APP_HOME)):
        executor()
    import pandas  # noqa: F401 (so the first page, or a link just after a restart, need not wait for it)

    port = ["--server.port", str(args.port)] if args.port else []
    sys.argv = ["streamlit", "run", str(APP_HOME / "streamlit_app.py"), "--server.address", args.host, *port]
    runpy.run_module("streamlit", run_name="__main__")
