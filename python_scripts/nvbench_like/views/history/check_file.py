"""What `history check --json` writes."""

import json
import math
from collections.abc import Sequence

from nvbench_like.history.blind_spots import devices_behind
from nvbench_like.history.incidents import DeviceHistory, Incident, PlacedStep
from nvbench_like.history.series import StoredSeries
from nvbench_like.views.history.incidents import (
    bisect_commands,
    incident_bisect,
    status_words,
    unclear_labels,
)
from nvbench_like.views.history.names import in_common, state_count, variant_text

FORMAT = 1


def check_json(
    histories: Sequence[DeviceHistory], incidents: Sequence[Incident], build: str
) -> str:
    steps = [(placed, n) for n, incident in enumerate(incidents) for placed in incident.steps]
    steps.sort(key=lambda pair: pair[0].judged.severity)
    unmeasured = [
        _place(history, series)
        | {"reason": status_words(status), "since": history.branch.commits[since].short_name}
        for history in histories
        for series, status, since, *_ in history.unmeasured
    ]
    unmeasured += [
        _place(history, None)
        | {"reason": "no run", "since": history.branch.commits[since].short_name}
        for history, since in devices_behind(histories)
    ]
    whole = {
        "format": FORMAT,
        "incidents": [_incident(incident, build) for incident in incidents],
        "steps": [_step(placed, build) | {"incident": number} for placed, number in steps],
        "unmeasured": unmeasured,
        "unclear_labels": unclear_labels(histories),
    }
    return json.dumps(whole, indent=2) + "\n"


def _incident(incident: Incident, build: str) -> dict[str, object]:
    commits, steps = incident.branch.commits, incident.steps
    executables = {run.executable for each in steps for run in each.judged.runs_after}
    return {
        "verdict": incident.verdict,
        "branch": incident.branch.title,
        "last_before": commits[incident.last_before].name,
        "likeliest": commits[incident.likeliest].name,
        "first_after": commits[incident.first_after].name,
        "subject": commits[incident.likeliest].subject,
        "gradual": incident.is_gradual,
        "change": incident.worst.judged.step.change,
        "worst": _step(incident.worst, build),
        "states": state_count(incident),
        "devices": sorted({each.history.device for each in steps}),
        "executables": sorted(executables),
        "in_common": dict(in_common(incident)),
        "changed": [
            {"name": each.name or each.kind, "before": each.before, "after": each.after}
            for each in incident.record_changes()
        ],
        "bisect": incident_bisect(incident, build),
    }


def _step(placed: PlacedStep, build: str) -> dict[str, object]:
    history, trend, judged = placed
    step, series = judged.step, trend.series
    before, likeliest, after = map(history.commit, (step.last_before, step.at, step.first_after))
    return _place(history, series) | {
        "metric": series and series.key.metric,
        "variant": variant_text(trend),
        "verdict": judged.verdict,
        "change": step.change,
        "before": series and math.exp(step.before),
        "after": series and math.exp(step.after),
        "last_before": before.name,
        "likeliest": likeliest.name,
        "first_after": after.name,
        "gradual": step.gradual,
        "note": judged.note,
        "subject": likeliest.subject,
        "bisect": bisect_commands(before, after, judged.runs_after, build) if step.size > 0 else [],
    }


def _place(history: DeviceHistory, series: StoredSeries | None) -> dict[str, object]:
    return {
        "branch": history.branch.title,
        "device": history.device,
        "setup": dict(history.setup),
        "executable": series and series.key.executable,
        "benchmark": series and series.key.benchmark,
        "state": series and series.state,
    }
