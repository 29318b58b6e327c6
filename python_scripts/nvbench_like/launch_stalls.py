"""Whether a launcher stalls on the host. No warning is raised for that, so its figures tell."""

_FACTOR, _FEWEST_STALLS = 4, 3
"""A launch stalls if so many slow calls raise its mean so many times. A busy host does less."""


def launch_stalls(
    mean: float | None, typical: float | None, noise: float | None, count: float | None
) -> bool:
    if not (mean and typical and noise and count):
        return False
    # If k equal samples hold the mean's excess, that excess is √k standard errors.
    slow_calls = count * ((1 - typical / mean) / noise) ** 2
    return mean > _FACTOR * typical and slow_calls >= _FEWEST_STALLS
