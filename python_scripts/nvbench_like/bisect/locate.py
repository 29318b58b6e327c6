"""From a good and a bad commit to the commits that are to blame."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple

from msgspec.structs import replace

from nvbench_like.bisect.comparer import CommitComparer
from nvbench_like.bisect.search import Level, Search, from_the_middle
from nvbench_like.errors import InputError
from nvbench_like.repo.changes import (
    changed_files,
    reverts,
    touching_commits,
    undoing_commits,
    without_change,
)
from nvbench_like.repo.git import Repository
from nvbench_like.verdict import PASSED, Change, Comparison, Revision, Row

_SHARE_TO_EXPLAIN = 0.8
_SHARE_TO_LAST = 1 / 3
_LOOKS_WITHOUT_PROOF = 15
"""Later commits that are searched for a cure, where the culprit cannot be reverted."""
_SHARE_OF_A_MERGE = 0.4
"""Below this, the branch is not the cause. It may lack a gain of main, which dilutes its share."""


class Slowdown(NamedTuple):
    """How one state changed from one commit to another."""

    state: int
    """Its position in `BisectResult.slower`."""
    change: Change
    is_whole: bool = True
    """Whether it is most of the change from the good commit to the bad one."""
    is_proved: bool = False
    """Whether taking the change out of a later commit was measured to make the state quicker."""


class Culprit(NamedTuple):
    commits: Sequence[Revision]
    """Oldest first. There are several if all but the last could not be measured."""
    slowdowns: Sequence[Slowdown]
    """Confirmed against the commit before."""
    merge: Revision | None = None
    """The merge that brought it in."""


class BisectResult(NamedTuple):
    whole: Comparison
    """Of the bad commit with the good one."""
    slower: Sequence[Row]
    culprits: Sequence[Culprit]
    """Oldest first."""
    explained: set[int]
    """The states whose slowdown comes from one of the culprits."""
    spread: set[int]
    """Those whose slowdown comes from several commits. The rest are too small to locate."""

    @property
    def is_cleared(self) -> bool:
        """Whether the bad commit passes, and the budget left no state out."""
        return self.whole.exit_code == PASSED and self.whole.outcome != "Sampled"


def line_of(repository: Repository, good: str, bad: str) -> list[str]:
    """The commits from `good` to `bad`, through first parents wherever those lead to `good`."""
    first, last = repository.resolve(good), repository.resolve(bad)
    if first == last:
        raise InputError(f"{good} and {bad} are the same commit")
    listing = repository.git("rev-list", "--ancestry-path", "--parents", f"{first}..{last}", "--")
    parents = {commit: rest for commit, *rest in map(str.split, listing.splitlines())}
    if last not in parents:
        hint = repository.shallow_hint() or "; GOOD is the older, or use their `git merge-base`"
        raise InputError(f"{good} is not an ancestor of {bad}{hint}")
    line = [last]
    while line[-1] != first:
        line.append(next(each for each in parents[line[-1]] if each in parents or each == first))
    return line[::-1]


def locate(repository: Repository, line: Sequence[str], comparer: CommitComparer) -> BisectResult:
    whole = comparer.compare(line[0], line[-1], {})
    if whole.provenance.same_code:
        return BisectResult(whole, [], [], set(), set())
    slower = [row for row in whole.rows if row.verdict == "slower" and not row.waiver]
    slower = [row for row in slower if row.deciding and _level(row.deciding)]
    finder = _Finder(repository, comparer, slower)
    totals = finder.slowdowns(whole, range(len(slower)))
    culprits = list(finder.culprits(line, totals))
    parts = [each for culprit in culprits for each in culprit.slowdowns]
    explained = {each.state for each in parts if each.is_whole}
    spread = (finder.divided | {each.state for each in parts}) - explained
    return BisectResult(whole, slower, culprits, explained, spread)


class _Finder:
    def __init__(
        self, repository: Repository, comparer: CommitComparer, slower: Sequence[Row]
    ) -> None:
        self._repository, self._comparer, self._slower = repository, comparer, slower
        self._numbers = {name: n for n, row in enumerate(slower) for name in _names(row)}
        self.divided: set[int] = set()

    def culprits(self, line: Sequence[str], totals: Sequence[Slowdown]) -> Iterator[Culprit]:
        tried = [0, len(line) - 1]

        def probe(position: int, states: Sequence[int]) -> dict[int, Level]:
            gap = min(p for p in tried if p >= position) - max(p for p in tried if p <= position)
            tried.append(position)
            return _levels(self._measure(line[0], line[position], states, gap.bit_length() - 1))

        likely = cache(lambda before, after: self._likely_undoers(line, before, after))
        left = cache(lambda before, after: self._left_of(line, before, after, totals))
        proved = set()

        def undoers(state: int, before: int, after: int, size: float) -> Iterator[int]:
            yield from likely(before, after)
            later = from_the_middle(after, len(line) - 1)
            if not (level := left(before, after).get(state) if after + 2 < len(line) else None):
                yield from islice(later, _LOOKS_WITHOUT_PROOF)
            elif level.value - level.margin > _SHARE_TO_LAST * size:
                proved.add((state, after))
            else:
                yield from later

        search = Search(len(line) - 1, _levels(totals), probe, undoers, self._reverted(line).get)
        self.divided |= search.divided
        total_of = {each.state: each for each in totals}
        for before, after, states in search.stretches:
            # The search chose the largest of noisy rises, so only a new measurement can confirm.
            measured = (
                totals if len(line) == 2 else self._measure(line[before], line[after], states)
            )
            confirmed = [
                each._replace(
                    is_whole=_explains(
                        each.change,
                        total_of[each.state],
                        search.most_left(each.state, before, after),
                    ),
                    is_proved=(each.state, after) in proved,
                )
                for each in measured
                if each.change.verdict == "slower" and each.state in states
            ]
            if confirmed:
                yield from self._blame(line[before : after + 1], confirmed)

    def _reverted(self, line: Sequence[str]) -> dict[int, int]:
        """By the position of a revert, that of its change. To revert a revert is a new change."""
        repository, positions = self._repository, {commit: n for n, commit in enumerate(line)}
        own = set(repository.git("rev-list", f"{line[0]}..{line[-1]}", "--").split())
        named = {
            revert: repository.find(old) for revert, old in reverts(repository, line[0], line[-1])
        }
        pairs = [
            [positions[repository.first_containing(each, line)] for each in (revert, old)]
            for revert, old in named.items()
            if old and old in own and old not in named
        ]
        return {revert: old for revert, old in pairs if old < revert}

    def _left_of(
        self, line: Sequence[str], before: int, after: int, totals: Sequence[Slowdown]
    ) -> dict[int, Level]:
        """What a change still costs at the last commit, if it can be taken out there."""
        reverted = without_change(self._repository, line[before], line[after], line[-1])
        states = [each.state for each in totals]
        return _levels(self._measure(reverted, line[-1], states)) if reverted else {}

    def _likely_undoers(self, line: Sequence[str], before: int, after: int) -> list[int]:
        """Every revert, and a few of the other commits that change the same files."""
        repository, ends = self._repository, (line[before], line[after], line[-1])
        files = changed_files(repository, *ends[:2])
        touching = touching_commits(repository, files, *ends[1:])
        spread = islice(from_the_middle(-1, len(touching)), len(line).bit_length())
        commits = [*undoing_commits(repository, *ends), *(touching[each] for each in spread)]
        positions = {commit: position for position, commit in enumerate(line)}
        return [positions[repository.first_containing(commit, line)] for commit in commits]

    def slowdowns(self, comparison: Comparison, states: Sequence[int]) -> list[Slowdown]:
        """In the metric that made each state slower."""
        found = {}
        for row in comparison.rows:
            state = next((self._numbers[name] for name in _names(row) & self._numbers.keys()), -1)
            is_due = state in states and row.verdict != "failed"
            changes = *row.changes, *row.launch_costs
            if is_due and (change := _like(changes, self._slower[state].deciding)):
                # A state's rounds end once any of its times is slower, and this one may lag.
                if (row.verdict, change.verdict) == ("slower", "suspect"):
                    change = replace(change, verdict="slower")
                found[state] = Slowdown(state, change)
        return [found[state] for state in sorted(found)]

    def _blame(self, stretch: Sequence[str], slowdowns: Sequence[Slowdown]) -> Iterator[Culprit]:
        """A merge is to blame only for what its branch does not show by itself."""
        commits = [Revision(each, self._repository.subject(each)) for each in stretch[1:]]
        branches = [each for each in self._repository.parents(stretch[-1]) if each != stretch[0]]
        for tip in branches if len(stretch) == 2 else ():
            fork = self._repository.attempt("merge-base", stretch[0], tip).out.strip()
            if not slowdowns or fork in ("", tip):
                continue
            of_merge = {each.state: each for each in slowdowns}
            on_branch = [
                each._replace(is_whole=of_merge[each.state].is_whole)
                for each in self._measure(fork, tip, list(of_merge))
                if each.change.verdict == "slower"
                and _size(each.change) >= _SHARE_OF_A_MERGE * _size(of_merge[each.state].change)
            ]
            for culprit in self.culprits(line_of(self._repository, fork, tip), on_branch):
                yield culprit._replace(merge=commits[-1])
                found = {each.state for each in culprit.slowdowns}
                slowdowns = [each for each in slowdowns if each.state not in found]
        if slowdowns:
            yield Culprit(commits, slowdowns)

    def _measure(
        self, before: str, after: str, states: Sequence[int], left: int = 0
    ) -> list[Slowdown]:
        """`left` is about how many more comparisons the search needs."""
        rows = [self._slower[state] for state in states]
        ids: defaultdict[str, list[str]] = defaultdict(list)
        for row in rows:
            ids[row.file] += {side[0].state.id for side in (row.baseline, row.candidate)}
        outlook = f"; about {left} more to go" if left > 0 else ""
        self._comparer.build.say(f"comparing {after[:10]} with {before[:10]}{outlook}")
        try:
            comparison = self._comparer.compare(
                before, after, {file: own if all(own) else () for file, own in ids.items()}
            )
        except InputError as error:
            self._comparer.build.say(f"stepping over {after[:10]}: {str(error).splitlines()[0]}")
            return []
        return [] if comparison.provenance.same_code else self.slowdowns(comparison, states)


def _names(row: Row) -> set[object]:
    """A renamed state has two."""
    sides = filter(None, (row.baseline, row.candidate))
    return {(row.file, side[0].state.benchmark, side[0].state.name) for side in sides}


def _like(changes: Sequence[Change], wanted: Change | None) -> Change | None:
    """A mean is listed only where it says more than the typical time, which else stands for it."""
    alike = [each for each in changes if wanted and each.metric == wanted.metric]
    return (alike[-1] if wanted and wanted.kind.is_secondary else alike[0]) if alike else None


def _level(change: Change) -> Level | None:
    if change.change is None or change.change <= -1:
        return None
    value = math.log1p(change.change)
    return Level(value, math.inf if change.high is None else math.log1p(change.high) - value)


def _size(change: Change) -> float:
    return (_level(change) or Level()).value


def _levels(slowdowns: Sequence[Slowdown]) -> dict[int, Level]:
    return {each.state: level for each in slowdowns if (level := _level(each.change))}


def _explains(part: Change, whole: Slowdown, most_left: float) -> bool:
    own, total = _level(part) or Level(), _level(whole.change) or Level()
    doubt = min(math.hypot(own.margin, total.margin), total.value / 5)
    return whole.is_whole and min(own.value, most_left) + doubt >= _SHARE_TO_EXPLAIN * total.value
