"""`mllab models`."""

from typing import Any

from mllab.core.study import TASKS


def add_models(commands: Any) -> None:
    parser = commands.add_parser("models", help="list a task's models and their parameters")
    parser.add_argument("task", choices=TASKS, metavar="TASK", help=", ".join(TASKS))
    parser.set_defaults(run=lambda args: print(catalogue(args.task)))


def catalogue(task: str) -> str:
    """A Markdown table, which docs/models.md repeats."""
    from mllab.tasks.registry import task_named

    lines = ["| Id | Runs by default | What it does | Parameters |", "|---|---|---|---|"]
    for model in task_named(task).models.values():
        params = ", ".join(
            f"`{param.name}`" + (f" ({', '.join(map(str, param.choices))})" if param.choices else "")
            for param in model.params
        )
        lines.append(f"| `{model.id}` | {'yes' if model.default else 'no'} | {model.about} | {params} |")
    return "\n".join(lines)
