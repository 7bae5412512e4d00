"""The `mllab` command. Nothing heavy is imported until a command needs it."""

import argparse
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from mllab import __version__
from mllab.cli.app import add_app
from mllab.cli.compare import add_compare
from mllab.cli.inspect import add_inspect
from mllab.cli.models import add_models
from mllab.cli.predict import add_predict, add_refit
from mllab.core.errors import InputError
from mllab.core.wording import printable


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}. See {self.prog} --help.\n")


def main(arguments: Sequence[str] | None = None) -> int:
    parser = _Parser(prog="mllab", description="Compare machine-learning models on your own table.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for add in (add_app, add_inspect, add_compare, add_predict, add_refit, add_models):
        add(commands)
    args = parser.parse_args(arguments)
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(encoding="utf-8", newline="")
    try:
        args.run(args)
    except InputError as error:
        print("mllab:", *printable(str(error)).splitlines(), file=sys.stderr)
        return 2
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        print(f"mllab: {error}. Check the path.", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    return 0
