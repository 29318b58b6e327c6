"""The errors that commands report without a traceback."""


class InputError(Exception):
    """A file, argument or command that cannot be used. The message names it and the cause."""


class DamagedFileError(InputError):
    """The file itself is broken, so no other process or release could read it either."""


class AmbiguousResultsError(InputError):
    """A folder has two results of one name, and either may be the one that is meant."""
