"""What git adds to a comparison with a history: the trailers, and the commits that it lacks."""

from collections.abc import Sequence

from msgspec.structs import replace

from nvbench_like.cli.gate_options import with_commits
from nvbench_like.history.ancestors import ancestry_of, is_guessed, knows_fork
from nvbench_like.verdict import Note, Policy, Provenance, SuiteRun


def since_stored(
    baseline: Sequence[SuiteRun], candidates: Sequence[SuiteRun], policy: Policy
) -> tuple[Policy, Provenance]:
    """Obeys the trailers since each state was last stored, and warns if main went on from there."""
    runs, commit = [run for each in candidates for run in each.runs], baseline[-1].commit
    if not (found := ancestry_of(commit, runs)):
        if not is_guessed(commit):
            return policy, Provenance()
        return policy, Provenance(warnings=[Note("guessed_baseline")], lacks_fork=not knows_fork())
    base, head, count = found
    policy, provenance = with_commits(f"{base}..{head}", policy)
    accepts = list(policy.accepts)
    for number in _last_timed(baseline):
        if number + 1 < len(baseline) and (older := ancestry_of(baseline[number].commit, runs)):
            since, _ = with_commits(f"{older[0]}..{head}", Policy())
            own = (each for each in since.accepts if each not in policy.accepts)
            accepts += (replace(each, stored_from=number + 1) for each in own)
    gap = [Note.of("unstored_commits", count=count)] if count else []
    return replace(policy, accepts=accepts), Provenance(warnings=[*provenance.warnings, *gap])


def _last_timed(baseline: Sequence[SuiteRun]) -> set[int]:
    """The places of the runs that are the last to have a time for some state."""
    last = {
        (run.path.name if each.is_folder else "", state.benchmark, state.name): number
        for number, each in enumerate(baseline)
        for run in each.runs
        for state in run.states()
        if state.estimate()
    }
    return set(last.values())
