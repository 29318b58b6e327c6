"""What to tell the reader of a state, by the name of the rule that decided its verdict."""

import math

_BY_RULE = {
    "unknown_noise": "its noise is unknown; take more samples",
    "sure_large_rise": "a larger rise than noise has been seen to cause",
    "no_run_overlaps": "every run is far slower than every run of the baseline",
    "every_run_slower": "every run is far slower than every run of the baseline",
    "undoes_large_gain": "the newest commit was far faster, and that gain is gone",
    "may_be_spike": "may be a spike",
    "earlier_rise": "the rise came with a recent commit",
    "undoes_gain": "the newest commit's gain is gone",
    "rise_without_outliers": "judged on the undisturbed rounds",
    "fall_without_outliers": "judged on the undisturbed rounds",
    "rounds_disagree": (
        "slower in the first rounds only; it may depend on the states that run before it"
    ),
    "count_also_fell": "this counter also fell elsewhere; repeat the runs",
    "unlike_options": "the sides ran with other options",
    "unknown_fork": "it is slower than some stored runs, and any of them may be the fork point",
    "unlike_timing": "the two times were taken in unlike ways",
}
_WITHOUT_VALUE = "no_usable_time", "no_baseline_time"


def advice_of_rule(
    rule: str,
    is_open: bool,
    is_stall: bool,
    void: str,
    high: float | None,
    threshold: float,
    is_interleaved: bool,
    is_cut_short: bool,
) -> str:
    """Empty where the row's figures, or the comparison's next step, say it all."""
    if rule in _WITHOUT_VALUE:
        if void:
            return f"a time with the warning {void} is no evidence"
        return "a value is absent, not positive or not finite; check the benchmark"
    if rule == "unlike_load":  # The note on the work or the clock explains it.
        return ""
    if is_stall and not rule.startswith("unlike_"):
        return "the mean rose by more than the typical time; look for calls that stall"
    if rule in _BY_RULE or not (is_open and is_interleaved):
        return _BY_RULE.get(rule, "")
    if is_cut_short:
        return "needs more rounds"
    if high is None or high >= 1:
        return "too noisy; use a quieter machine"
    enough = math.ceil(1000 * max(high, threshold + 0.001)) / 10
    return f"too noisy; use a quieter machine, or a threshold of {enough:g}%"
