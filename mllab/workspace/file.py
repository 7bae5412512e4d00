"""A whole workspace as one file: a zip of JSON, Parquet and the uploads. Nothing in it can run."""

import contextlib
import io
import json
import zipfile
from dataclasses import asdict, replace
from typing import Any

from mllab.core.errors import InputError
from mllab.core.table import Offer
from mllab.core.zips import parsed_size, read_member
from mllab.results.comparison import Comparison
from mllab.samples import samples
from mllab.sharing.packing import pack_results, pack_table, reopen, stored_table
from mllab.steps import with_steps
from mllab.store.parts import Files, to_json
from mllab.tables import limits
from mllab.tables.isolation import MOST_MEMORY, isolated
from mllab.tables.options import Options
from mllab.tasks.registry import task_named
from mllab.views.state import Upload, ViewState
from mllab.workspace.file_mark import MANIFEST
from mllab.workspace.form import Form
from mllab.workspace.values import Dataset, KeptRun, Workspace

FORMAT = 1
DAMAGED = "This workspace file is damaged. Save or download it again."


def dump(workspace: Workspace) -> bytes:
    files: Files = {}
    described = [_dump_dataset(one, f"{n}/", files) for n, one in enumerate(workspace.datasets)]
    current = workspace.datasets.index(workspace.current) if workspace.current else 0
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr(MANIFEST, to_json({"format": FORMAT, "current": current, "datasets": described}))
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def _dump_dataset(dataset: Dataset, folder: str, files: Files) -> dict[str, Any]:
    tables, runs = list(dict.fromkeys(table.base or table for table in dataset.tables)), []
    for n, table in enumerate(tables):
        files |= _within(f"{folder}tables/{n}/", pack_table(table))
    if isinstance(dataset.table.source, bytes):
        files[f"{folder}upload"] = dataset.table.source
    for n, run in enumerate(dataset.runs):
        files |= _within(f"{folder}runs/{n}/", pack_results(run.results()))
        uploads = {key: one for key, one in run.state.private.items() if isinstance(one, Upload)}
        files |= {f"{folder}runs/{n}/{key}.upload": one.content for key, one in uploads.items()}
        runs.append(
            {
                "number": run.number,
                "name": run.name,
                "table": tables.index(run.comparison.table.base or run.comparison.table),
                "steps": run.comparison.table.steps,
                "open": run in dataset.open_runs.values(),
                "typed": {key: one for key, one in run.state.private.items() if key not in uploads},
                "uploads": {key: one.name for key, one in uploads.items()},
            }
        )
    readings = [
        {
            "options": table.options,
            "detected": table.detected,
            "offers": [asdict(one) for one in table.offers],
        }
        for table in tables
    ]
    forms = {task: vars(form) for task, form in dataset.forms.items()}
    return {
        "sample": dataset.sample,
        "readings": readings,
        "forms": forms,
        "runs": runs,
        "steps": dataset.table.steps,
        "view": dataset.state.public(),
    }


def add_saved(workspace: Workspace, content: bytes) -> None:
    """Open a saved workspace beside what is there. One that cannot be opened changes nothing."""
    try:
        files = _unpacked(content)
        manifest = json.loads(files[MANIFEST])
        if manifest["format"] > FORMAT:
            raise InputError("This workspace was saved by a newer mllab. Upgrade mllab to open it.")
        datasets = [_dataset(one, _under(f"{n}/", files)) for n, one in enumerate(manifest["datasets"])]
        current = datasets[manifest["current"]]
    except InputError:
        raise
    except Exception as error:
        raise InputError(DAMAGED) from error
    for run in sorted((run for one in datasets for run in one.runs), key=lambda run: run.number):
        run.number = workspace.runs_made = max(workspace.runs_made + 1, run.number)
    workspace.datasets += datasets
    workspace.current = current


def _unpacked(content: bytes) -> Files:
    """Each kind of member is measured before the memory for it is taken."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        size = sum(member.file_size for member in archive.infolist())
        _check_room(size)
        files = {name: read_member(archive, name) for name in archive.namelist()}
    size += sum(parsed_size(files[name]) for name in files if name.endswith(".json"))
    _check_room(size)
    frames = [files[name] for name in files if name.endswith(".parquet")]
    _check_room(size + isolated("parquet_sizes", frames, damaged=DAMAGED))
    return files


def _check_room(size: int) -> None:
    if size > (allowed := min(MOST_MEMORY, limits.allowance())):
        raise limits.TooLarge.beyond(allowed)


def _dataset(about: dict[str, Any], files: Files) -> Dataset:
    tables = [
        replace(
            stored_table(_under(f"tables/{n}/", files)),
            options=_options(reading["options"], "upload" in files),
            detected=dict(reading["detected"]),
            offers=[Offer(**offer) for offer in reading["offers"]],
            source=files.get("upload"),
        )
        for n, reading in enumerate(about["readings"])
    ]
    # A sample's link holds no rows, so only the sample itself may pass for one.
    sample = samples().get(about["sample"])
    genuine = sample is not None and sample.path.read_bytes() == files.get("upload")
    dataset = Dataset(with_steps(tables[0], about["steps"]), about["sample"] if genuine else None)
    dataset.state = ViewState.from_public(about["view"])
    for task, stored in about["forms"].items():
        form = dataset.forms[task] = Form(**stored)
        with contextlib.suppress(InputError):  # the page shows such a fault; any other means damage
            task_named(task).design(dataset.table, **form.asked(task_named(task), dataset.table))
    for n, stored in enumerate(about["runs"]):
        own = _under(f"runs/{n}/", files)
        if not (results := reopen(own, with_steps(tables[stored["table"]], stored["steps"]))):
            raise InputError(DAMAGED)
        uploads = {key: Upload(str(name), own[f"{key}.upload"]) for key, name in stored["uploads"].items()}
        state = replace(results.state, private=stored["typed"] | uploads)
        run = KeptRun(int(stored["number"]), Comparison(results), state, str(stored["name"]))
        dataset.runs.append(run)
        if stored["open"]:
            dataset.open_runs[run.task] = run
    return dataset


def _options(stored: dict[str, Any], uploaded: bool) -> dict[str, Any]:
    """With no upload it is the stored table that is read again, and that is transposed already."""
    if not uploaded:
        stored = stored | {"transpose": None}
    return Options(**stored).given()


def _within(folder: str, files: Files) -> Files:
    return {folder + name: content for name, content in files.items()}


def _under(folder: str, files: Files) -> Files:
    return {name.removeprefix(folder): content for name, content in files.items() if name.startswith(folder)}
