import fcntl
import os
import pty
import re
import struct
import termios

import pytest


@pytest.mark.parametrize("columns", [80, 120])
@pytest.mark.parametrize(
    ("flags", "shown"),
    [
        (["--fault", "exceed_bandwidth", "--timer", "both"], "Cold"),
        (["--fault", "segfault"], "crashed"),
        (["-a", "J=1"], "no axis"),
        (["--dry-run"], "10 states"),
        (["--help"], "--resume"),
        (["--help-axes"], "pow2"),
    ],
)
def test_every_line_fits_a_real_terminal(start, columns, flags, shown):
    screen, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
    run = start(*flags, stdout=terminal, stderr=terminal, env={"TERM": "dumb"})
    os.close(terminal)
    text = b""
    with pytest.raises(OSError), os.fdopen(screen, "rb", buffering=0) as output:
        while True:
            text += output.read(4096)
    run.finish()
    lines = [line for line in text.decode().splitlines() if not re.match("Usage: ", line)]
    assert any(shown in line for line in lines)
    assert max(map(len, lines)) <= columns
