"""Clustering: which rows belong together?"""

from mllab.tasks.clustering.task import Clustering

TASK = Clustering()
