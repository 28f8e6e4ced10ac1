"""Declares benchmarks for the tunedb program, tunes them, and reads the results.

``tunedb search -f FILE`` tunes the functions of FILE that ``@tunedb.benchmark`` decorates, and
``tunedb.search(function)`` does so from a script or a notebook. ``tunedb.rows("analyze")`` gives the rows of any
reading command.
"""

from tunedb._benchmark import Benchmark, Launch, Skip, benchmark, benchmarks
from tunedb._program import Error, rows
from tunedb._search import Result, search

__all__ = ["Benchmark", "Error", "Launch", "Result", "Skip", "benchmark", "benchmarks", "rows", "search"]
