"""The limit on this process's memory, which a cluster's login node often sets."""

import resource


def address_limit() -> int | None:
    """In bytes, as `ulimit -v` sets it."""
    limit, _ = resource.getrlimit(resource.RLIMIT_AS)
    return None if limit == resource.RLIM_INFINITY else limit


def out_of_memory() -> str:
    limit = address_limit()
    return "not enough memory" + (f" under `ulimit -v {limit // 1024}`" if limit else "")
