"""Read benchmark results. The command `nvbench-like` compares and reports them.

The public names are those in `__all__`, and `nvbench_like.bench` where that is installed. Every
other module is internal to the command, and may change in any release.
"""

import pkgutil

from nvbench_like.errors import InputError
from nvbench_like.records import Record, load

__all__ = ["InputError", "Record", "load"]

# Finds nvbench_like.bench, a distribution of its own, beside an editable install.
__path__ = pkgutil.extend_path(__path__, __name__)
