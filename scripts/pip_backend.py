"""The build backend (PEP 517) through which `pip install` of the checkout calls scripts/wheel."""

from __future__ import annotations

import os
import subprocess
from pathlib import Path


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    """Builds the wheel in that folder, and returns its name."""
    # pip isolates a build through these variables, which would hide the system's `wheel` from the system's Python.
    variables = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    subprocess.run([Path(__file__).with_name("wheel"), wheel_directory], env=variables, check=True)
    return max(Path(wheel_directory).glob("tunedb-*.whl"), key=os.path.getmtime).name
