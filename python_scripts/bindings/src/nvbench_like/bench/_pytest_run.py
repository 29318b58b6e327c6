"""Follows a pytest session, and reports its states."""

from collections.abc import Generator
from contextlib import suppress

import pytest

from nvbench_like.bench import _engine, _pytest_benchmark
from nvbench_like.bench._lone_state import Overrides
from nvbench_like.bench._pytest_file import ResultFile
from nvbench_like.bench._pytest_states import Group, Job, group_tests, report_of
from nvbench_like.bench._report import Stored

_MEASURES_ONCE = "a test is one state, and measures once; parametrize it, or use nvbench.compare"
_UNDER_XDIST = "workers would time each other, so under xdist each body runs once, untimed"


class PytestRun:
    def __init__(self, config: pytest.Config) -> None:
        self._config, self._option = config, config.option
        self._groups: list[Group] = []
        self._jobs: dict[pytest.Item, Job] = {}
        self._poison = ""
        """Why CUDA is unusable, once a test has left it so."""
        self._errors: list[str] = []
        is_worker = hasattr(config, "workerinput")
        self._is_parallel = is_worker or (
            config.getoption("dist", "no") != "no" and bool(config.getoption("tx", None))
        )
        self._is_timed = not (self._is_parallel or self._option.nvbench_smoke)
        self._fixtures = {"nvbench"}
        if self._option.nvbench_pytest_benchmark and _pytest_benchmark.pass_on_flags(self._option):
            self._fixtures.add(_pytest_benchmark.FIXTURE)
        self._was_job_last = False
        path = self._option.nvbench_json
        if path and self._is_parallel:
            raise pytest.UsageError(f"--nvbench-json needs -n 0: {_UNDER_XDIST}")
        try:
            self._file = ResultFile(path) if path and not self._option.collectonly else None
            listing = self._option.nvbench_states
            self._wanted = set(listing.read_text("utf-8-sig").split()) if listing else None
        except (_engine.NVBenchRuntimeError, OSError, UnicodeError) as error:
            raise pytest.UsageError(f"nvbench: {error}") from None

    def overrides_for(self, item: pytest.Item) -> Overrides:
        """Raises on a test's second measurement, because each test is one state."""
        job, option = self._jobs.get(item), self._option
        if job is None:
            raise _engine.NVBenchRuntimeError("name nvbench as an argument of a test or a fixture")
        if job.measured:
            raise _engine.NVBenchRuntimeError(_MEASURES_ONCE)

        def keep(outcome: _engine.Outcome) -> None:
            job.measured = Stored.of(outcome)
            job.has_loser = outcome.status == "failed" and bool(outcome.times)

        settings = {
            "min_samples": option.nvbench_min_samples,
            "timer": option.nvbench_timer,
            "other_streams": option.nvbench_other_streams,
            "smoke": int(not self._is_timed),
        }
        return Overrides(option.nvbench_max_time, settings, keep)

    def pytest_sessionstart(self) -> None:
        if self._file:
            self._file.set_older_aside()

    def pytest_report_header(self) -> list[str]:
        return [f"nvbench: {_UNDER_XDIST}"] if self._is_parallel else []

    @pytest.hookimpl(wrapper=True)
    def pytest_collection_modifyitems(
        self, items: list[pytest.Item]
    ) -> Generator[None, None, None]:
        # Tests are grouped before -k and -m deselect any, so that ids do not depend on those.
        self._groups = group_tests(items, self._fixtures)
        self._jobs = {job.item: job for group in self._groups for job in group.jobs}
        yield
        if self._wanted is not None:
            if unknown := self._wanted - {job.id for job in self._jobs.values()}:
                raise pytest.UsageError(f"--nvbench-states: no test has the id {min(unknown)}")
            self._keep(items, {item for item, job in self._jobs.items() if job.id in self._wanted})
            for job in self._jobs.values():
                job.is_guess = False  # Whoever asked for an id expects a state.
        elif self._option.nvbench_only:
            self._keep(items, set(self._jobs))
        selected = set(items)
        for group in self._groups:
            group.jobs[:] = [job for job in group.jobs if job.item in selected]

    def _keep(self, items: list[pytest.Item], kept: set[pytest.Item]) -> None:
        self._config.hook.pytest_deselected(items=[item for item in items if item not in kept])
        items[:] = [item for item in items if item in kept]

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        job = self._jobs.get(item)
        if job:
            job.restart()  # Another plugin may run a test again.
        if self._file and (job or self._was_job_last):
            with suppress(_engine.NVBenchRuntimeError):  # The last write reports what is wrong.
                self._file.checkpoint(self._groups, job)
        self._was_job_last = job is not None
        if job and self._poison:
            pytest.skip(f"not run: {self._poison}")

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(
        self, request: pytest.FixtureRequest
    ) -> Generator[None, object, object]:
        value = yield
        if request.fixturename in self._fixtures and (job := self._jobs.get(request.node)):
            job.fixtures.append(value)
        return value

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        job = self._jobs.get(item)
        if job and self._poison:
            job.end("not_run", self._poison)
        elif job and (report.when == "call" or not report.passed):
            if _pytest_benchmark.FIXTURE in self._fixtures:
                theirs = next(filter(None, map(_pytest_benchmark.result_of, job.fixtures)), None)
                if theirs and job.measured and report.passed:
                    report.outcome, report.longrepr = "failed", _MEASURES_ONCE
                job.measured = job.measured or theirs
            job.end(*_verdict(report, call))
        is_last = report.when == "teardown"
        if is_last and self._jobs and not self._poison and (error := _engine.sticky_error()):
            self._poison = f"CUDA is unusable since {item.nodeid}: {error}"
            self._errors.append(self._poison)
            if job:
                job.end("failed", error)
        return report

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if self._file:
            self._write(self._file, has_failed=bool(session.testsfailed))
        if self._errors and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def _write(self, file: ResultFile, has_failed: bool) -> None:
        if not any(job.is_state for group in self._groups for job in group.jobs):
            fixtures = " or ".join(sorted(self._fixtures, reverse=True))
            self._errors.append(f"{file.path} was not written: no test uses the fixture {fixtures}")
            if aside := file.leave_unwritten(has_failed):
                self._errors.append(f"the older result is now {aside}")
            return
        try:
            file.finish(self._groups)
        except _engine.NVBenchRuntimeError as error:
            self._errors.append(str(error))

    def pytest_terminal_summary(self, terminalreporter: "pytest.TerminalReporter") -> None:
        if self._is_timed and any(job.measured for job in self._jobs.values()):
            writer = self._config.get_terminal_writer()
            terminalreporter.section("nvbench")
            writer.write(report_of(self._groups).table(writer.fullwidth, writer.hasmarkup))
        for error in self._errors:
            terminalreporter.write_line(f"nvbench: {error}", red=True)


def _verdict(report: pytest.TestReport, call: pytest.CallInfo[None]) -> tuple[str, str]:
    """A status, and its reason. An expected failure counts as a skip, as it does for pytest."""
    if report.passed:
        return "ok", ""
    if hasattr(report, "wasxfail"):
        return "skipped", f"Expected to fail. {report.wasxfail}".strip()
    if call.excinfo is None:
        return report.outcome, report.longreprtext
    return report.outcome, str(call.excinfo.value) if report.skipped else call.excinfo.exconly()
