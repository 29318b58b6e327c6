"""Prints docs/flags.md, from the help of an executable that declares no option of its own.

python tools/flags_page.py build/dev/nvbench_like/nvbench-ctl > docs/flags.md
"""

import subprocess
import sys

_PAGE = """# Flags

Generated from `--help` and `--help-axes` by `tools/flags_page.py`. [Command line](command-line.md)
has the finer rules.

```text
{}```

## Axes

```text
{}```
"""


def flags_page(executable: str) -> str:
    flags, axes = (
        subprocess.check_output([executable, flag], text=True) for flag in ("--help", "--help-axes")
    )
    return _PAGE.format(flags.replace(executable, "./bench"), axes)


if __name__ == "__main__":
    print(flags_page(sys.argv[1]), end="")
