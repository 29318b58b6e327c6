"""The `nvbench-like` command."""

import argparse
import importlib
import pkgutil
import signal
import sys
from collections.abc import Sequence

from nvbench_like.cli import commands
from nvbench_like.cli.process import limit_threads, spell_in_any_locale, stop_signals
from nvbench_like.errors import InputError
from nvbench_like.limits import address_limit, out_of_memory
from nvbench_like.screen import tell

BAD_INPUT = 2


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="nvbench-like", description="Compare, gate and report benchmark results."
    )
    parser.add_argument("--version", action="store_true", help="print the version and exit")
    parser.set_defaults(run=lambda args: _without_command(parser, args))
    subparsers = parser.add_subparsers(title="commands", metavar="COMMAND")
    for module in pkgutil.iter_modules(commands.__path__):
        importlib.import_module(f"{commands.__name__}.{module.name}").add_parser(subparsers)
    return dispatch(parser, argv)


def dispatch(parser: argparse.ArgumentParser, argv: Sequence[str] | None) -> int:
    """Calls the `run` that `argv` selects, and turns bad input into a message and an exit code."""
    spell_in_any_locale()
    limit_threads()
    args = parser.parse_args(argv)
    with stop_signals() as received:
        try:
            code: int = args.run(args)
        except (InputError, OSError) as error:
            code = _refuse(str(error))
        except (MemoryError, ImportError, SystemError) as error:
            # Under a limit, a library that cannot be mapped or set up raises the other two.
            if not (isinstance(error, MemoryError) or address_limit()):
                raise
            error.__traceback__ = None  # Frees what the command held.
            code = _refuse(out_of_memory() + (f": {error}" if str(error) else ""))
        except KeyboardInterrupt:
            print("interrupted", file=sys.stderr)
            code = 128 + signal.SIGINT
    return 128 + received[0] if received else code


def _refuse(message: str) -> int:
    for line in f"error: {message}".split("\n"):
        tell(line)
    return BAD_INPUT


def _without_command(parser: argparse.ArgumentParser, args: argparse.Namespace) -> int:
    if not args.version:
        parser.error("a command is needed; --help lists them")
    from importlib.metadata import version

    print("nvbench-like", version("nvbench-like"))
    return 0
