"""What casts doubt on a search, and why one has no result."""

from collections.abc import Iterable, Iterator

from nvbench_like.tune.model import Evaluation, Reading, key, spelled
from nvbench_like.tune.standings import Standings, TuneResult
from nvbench_like.views.tune.phrases import failure_sentences, named
from nvbench_like.words import counted


def search_warnings(result: TuneResult) -> Iterator[str]:
    for standings in result.standings:
        where = f" for {spelled(standings.goal.per)}" if standings.goal.per else ""
        if not (winner := result.winner(standings)):
            yield f"No configuration worked{where}."
            continue
        if winner.default_stands_in:
            fate = _fate_of_default(result, standings)
            yield f"The default, {named(result.default)}, does not work{where}: {fate}"
        if left_out := "; ".join(map(spelled, standings.left_out())):
            yield f"Not counted, as no configuration runs it and all the others: {left_out}."
    yield from failure_sentences(
        (evaluation.configuration, reading.reason, "")
        for standings in result.standings
        for evaluation in result.evaluations
        if not _failure(evaluation) and evaluation.configuration != result.default
        for reading in standings.goal.failures(evaluation.readings)
    )
    failed = [each for each in result.evaluations if _failure(each)]
    yield from _causes(e for e in failed if not e.may_pass and e.configuration != result.default)
    if passing := [each for each in failed if each.may_pass]:
        yield from _causes(passing)
        yield (
            f"The machine may be to blame for {counted(len(passing), 'failure')}, so a better "
            "configuration may be missing. The same command tries those again."
        )


def no_result_message(result: TuneResult) -> str:
    is_default_alone = any(each.has_time for each in result.evaluations)
    start = "no variant worked" if is_default_alone else "no configuration worked"
    untimed = [each for each in result.evaluations if not each.has_time] or result.evaluations
    if not untimed:
        return f"{start}, as constraints ruled out every one that was drawn"
    first = next(filter(_failure, [*untimed, *result.evaluations]), untimed[0])
    cause = _cause(_failure(first) or first.readings[0])
    return f"{start}. The first error is of {named(first.configuration)}: {cause}"


def _failure(evaluation: Evaluation) -> Reading | None:
    return next((reading for reading in evaluation.readings if reading.has_failed), None)


def _cause(reading: Reading) -> str:
    reason = reading.reason.strip() or reading.status.replace("_", " ")
    return f"{reason} (see {reading.log})" if reading.log else reason


def _causes(failed: Iterable[Evaluation]) -> Iterator[str]:
    return failure_sentences(
        (each.configuration, failure.reason or failure.status, failure.log)
        for each in failed
        if (failure := _failure(each))
    )


def _fate_of_default(result: TuneResult, standings: Standings) -> str:
    tried = (each for each in result.evaluations if each.configuration == result.default)
    if (default := next(tried, None)) is None:
        return "it is ruled out, or has no time."
    own = standings.goal.own(default.readings)
    if failures := standings.goal.failures(own):
        return _cause(failures[0])
    timed = {key(reading.workload) for reading in own if reading.seconds}
    absent = [spelled(each) for each in standings.goal.workloads if key(each) not in timed]
    if timed and absent:
        return f"it does not run {'; '.join(absent)}."
    return _cause(own[0]) if own else "it has no time."
