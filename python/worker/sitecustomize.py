"""Python imports this as it starts under `tunedb triton`. It has tunedb take over once Triton is imported."""

from __future__ import annotations

import importlib.machinery
import importlib.util
import os
import sys
from typing import Any

_FOLDER = os.path.dirname(__file__)


class _TritonFinder:
    def find_spec(self, name: str, _path: object = None, _target: object = None) -> Any:
        if name != "triton":
            return None
        sys.meta_path.remove(self)
        spec: Any = importlib.util.find_spec(name)
        if spec is None or spec.loader is None:
            sys.meta_path.insert(0, self)
            return spec
        execute = spec.loader.exec_module

        def execute_and_hook(module: Any) -> None:
            execute(module)
            if module.__name__ == name:
                sys.path.append(_FOLDER)
                importlib.import_module("tunedb_triton").install()

        spec.loader.exec_module = execute_and_hook
        return spec


# A worker has this file beside it too, and must not be changed by it.
if "TUNEDB_TRITON" in os.environ:
    sys.path[:] = [folder for folder in sys.path if folder != _FOLDER]
    sys.meta_path.insert(0, _TritonFinder())
    # This file hides the site's own one.
    if (_own := importlib.machinery.PathFinder.find_spec("sitecustomize")) and _own.loader:
        _own.loader.exec_module(importlib.util.module_from_spec(_own))
