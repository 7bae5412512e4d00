"""Steps that shape a table. Each is a JSON object that is checked and looked up, never evaluated."""

from mllab.steps.applying import with_step, with_steps
from mllab.steps.given import keeping, leaving_out
from mllab.steps.lineage import inputs
from mllab.steps.wording import described

__all__ = ["described", "inputs", "keeping", "leaving_out", "with_step", "with_steps"]
