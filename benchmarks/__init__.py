"""Speed, memory and accuracy. Each script runs as `python -m benchmarks.NAME`."""

import os
from pathlib import Path

DATA = Path(os.environ.get("PRICELAKE_DATA", "../shared/data"))
"""Where the public data sets are. They are not part of this project."""
