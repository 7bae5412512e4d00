"""Density estimation: how likely is each row?"""

from mllab.tasks.density.task import Densities

TASK = Densities()
