"""`mllab predict` and `mllab refit`."""

import argparse
import sys
from pathlib import Path
from typing import Any

from mllab.cli.exports import check_outputs
from mllab.core.wording import printable


def add_predict(commands: Any) -> None:
    parser = commands.add_parser("predict", help="answer new rows with a saved model, as CSV")
    parser.add_argument("saved", metavar="SAVED")
    parser.add_argument("file", metavar="FILE")
    parser.add_argument("--level", type=float, help="of a regressor's intervals; default: 0.9")
    parser.add_argument(
        "--id",
        nargs="?",
        const="",
        metavar="COL",
        help="write just this column and the prediction; with no name, the likeliest id or the row's number",
    )
    parser.add_argument("--encoding")
    parser.add_argument("--sheet")
    parser.set_defaults(run=predict)


def add_refit(commands: Any) -> None:
    parser = commands.add_parser("refit", help="fit a saved model afresh, as after upgrading scikit-learn")
    parser.add_argument("saved", metavar="SAVED")
    parser.add_argument("file", metavar="TRAINING_FILE")
    parser.add_argument("--save", required=True, type=Path, metavar="OUT")
    parser.set_defaults(run=refit)


def predict(args: argparse.Namespace) -> None:
    from mllab.api.saved import load
    from mllab.export.predictions import answers_first, likely_id, own_and_answers
    from mllab.export.spreadsheet import csv_text

    model = load(args.saved)
    answered, notes = model.annotate(args.file, args.level, encoding=args.encoding, sheet=args.sheet)
    if args.id is not None:
        id = args.id or likely_id(own_and_answers(answered)[0], [*model.inputs, model.choices["target"]])
        answered = answers_first(answered, id).iloc[:, :2]
    for note in notes:
        print(printable(note), file=sys.stderr)
    text = csv_text(answered)
    # Excel needs the mark for accents and Chinese; plain text is kinder to other programs without it.
    sys.stdout.write(text if text.isascii() else "\ufeff" + text)


def refit(args: argparse.Namespace) -> None:
    from mllab.api.saved import refit

    check_outputs([args.save], args.file)
    refit(args.saved, args.file).save(args.save)
