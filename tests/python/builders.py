"""Result documents for tests, shaped as docs/result-format.md says."""

import hashlib
import json

COLD = "nv/cold/time/gpu"
BATCH = "nv/batch/time/gpu"
HOST = "nv/cpu_only/time/cpu"


def item(name, value):
    kind = {int: "int64", float: "float64", str: "string"}[type(value)]
    return {"name": name, "type": kind, "value": str(value)}


def summary(tag, value, **keys):
    return {"tag": tag, **keys, "data": [item("value", value)]}


def time_summaries(metric, seconds, error=0.001, typical=True):
    """A time whose relative standard error is `error`, by its interval and by its noise."""
    values = {"mean": seconds, "stdev/relative": 10 * error}
    if typical:
        values["typical"] = seconds
        values["typical/low"] = seconds * (1 - 3.25 * error)
        values["typical/high"] = seconds * (1 + 3.25 * error)
    return [
        summary(
            f"{metric}/{key}", float(value), hint="percentage" if "stdev" in key else "duration"
        )
        for key, value in values.items()
    ]


def state(seconds=1e-3, axes=None, *, device=0, status="ok", reason="", error=0.001, **keys):
    """One state. `device=None` is the host. Further keywords:

    times: more times by tag prefix. stall: the mean over the typical time.
    summaries: more summaries. Any other is a key of the state.
    """
    axes = axes or {}
    words = [] if device is None else [f"Device={device}"]
    times = {HOST if device is None else COLD: seconds, **keys.pop("times", {})}
    summaries = [summary(f"nv/{'cpu_only' if device is None else 'cold'}/sample_size", 100)]
    for metric, value in times.items():
        summaries += time_summaries(metric, value, error)
    summaries[1]["data"][0]["value"] = str(float(seconds) * keys.pop("stall", 1))
    summaries += keys.pop("summaries", [])
    result = {
        "name": " ".join(words + [f"{name}={value}" for name, value in axes.items()]),
        "device": -1 if device is None else device,
        "axis_values": [item(name, value) for name, value in axes.items()] or None,
        "summaries": summaries if status == "ok" else None,
        "is_skipped": status != "ok",
        "status": status,
        "timer": "" if device is None else "events",
        "cache": "" if device is None else "cold",
        "graph": False,
        "warnings": [],
    }
    if status != "ok":
        result["skip_reason"] = reason or status
    return result | keys


def benchmark(name, states):
    """A benchmark whose axes, and whose states' ids, follow from its states."""
    axes = {}
    for entry in states:
        identity = json.dumps([name, entry["axis_values"]])
        entry.setdefault("id", hashlib.sha256(identity.encode()).hexdigest()[:16])
        for value in entry["axis_values"] or []:
            axes.setdefault((value["name"], value["type"]), {})[value["value"]] = None
    parse = {"int64": int, "float64": float, "string": str}
    return {
        "name": name,
        "axes": [
            {
                "name": axis,
                "type": kind,
                "flags": "",
                "values": [{"input_string": text, "value": parse[kind](text)} for text in values],
            }
            for (axis, kind), values in axes.items()
        ]
        or None,
        "states": states or None,
    }


def document(*benchmarks, gpus=("Test GPU",), **additions):
    """A whole file. Keywords go into `meta.nvbench_like`."""
    return {
        "meta": {
            "argv": ["bench"],
            "version": {"json": {"major": 1, "minor": 0, "patch": 0, "string": "1.0.0"}},
            "nvbench_like": {"format": 1, "version": "0.1.0", "method": "default", **additions},
        },
        "devices": [{"id": index, "name": name} for index, name in enumerate(gpus)] or None,
        "benchmarks": [entry | {"index": index} for index, entry in enumerate(benchmarks)] or None,
    }


def sweep(durations, name="copy", **keys):
    """A whole file with one benchmark, whose state `N=i` takes `durations[i]`."""
    states = [state(float(seconds), {"N": n}, **keys) for n, seconds in enumerate(durations)]
    return document(benchmark(name, states))


def as_nvbench(ours):
    """The same file as NVBench would have written it: means only, and no status."""
    theirs = json.loads(json.dumps(ours))
    del theirs["meta"]["nvbench_like"]
    for entry in theirs["benchmarks"]:
        for each in entry["states"]:
            for key in ("id", "status", "timer", "cache", "graph", "warnings", "samples"):
                each.pop(key, None)
            kept = [s for s in each["summaries"] or [] if "/typical" not in s["tag"]]
            each["summaries"] = kept or None
    return theirs


def google_row(name, microseconds, **keys):
    return {
        "name": name,
        "run_type": "iteration",
        "real_time": microseconds,
        "time_unit": "us",
    } | keys


def google(*rows, **context):
    """A whole file of Google Benchmark."""
    return {"context": context, "benchmarks": list(rows)}


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content))
    return path


def timed(metric, seconds, error):
    low, high = seconds * (1 - 3.25 * error), seconds * (1 + 3.25 * error)
    figures = {"mean": seconds, "typical": seconds, "low": low, "high": high, "noise": 10 * error}
    return {"metric": metric, "count": 100, **figures}
