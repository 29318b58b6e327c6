"""Every number that decides a verdict, with its unit and its origin.

A "fraction" is a relative change: 0.01 is 1%. A "log" is the logarithm of a ratio of times, which
is nearly the same for small changes. "Simulated" means tuned with tools/simulate/.
"""

import math

# All tests

FALSE_ALARM_CHANCE = 0.01
"""Probability that any series of an unchanged job is called slower. A design goal."""
DEFAULT_THRESHOLD = 0.005
"""Fraction. The smallest slowdown that fails. Simulated: builds that differ by 0.1% stay quiet."""
CLEARING_SLACK = 0.005
"""Fraction. How far above the threshold a cleared interval may reach. A design goal."""
LARGE_CHANGE = math.log(1.1) - 1e-9
"""Log. A slowdown of this size fails even on thin evidence. Simulated."""
SMALLEST_ERROR = 1e-4
"""Log. The floor of a standard error, so that equal readings do not claim certainty."""
SUITE_SIZE = 20
"""Series. From this many on, they show each other's drift and noise. Simulated."""
PRIOR_DOF = 4
"""Degrees of freedom. The weight of the suite's usual variance in a series' own. Simulated."""
HEAVY_TAILS_DOF = 12
"""Degrees of freedom. One run can be an outlier, so its limit is wider than its variance alone
gives. Simulated."""
MAD_TO_SIGMA = 1.4826
"""Ratio of the standard deviation of normal data to their median absolute deviation."""

# Kinds of series

STALL_THRESHOLD = 0.05
"""Fraction. The lowest threshold of a mean beside a typical time; outliers move it. Simulated."""
STALL_ALARM_SHARE = 0.1
"""Share of `FALSE_ALARM_CHANCE`. A stall is large, so it needs little. Simulated."""
NEW_STALL_FACTOR = 4
"""Ratio. A stall is new if the mean's excess over the typical time grew this much. A choice."""
LAUNCH_THRESHOLD = 0.5
"""Fraction. The default threshold of the host's cost of a launch; hosts are noisy. A choice."""
LAUNCH_LEAST_RISE = 10e-6
"""Seconds. By default a launch must also be this much dearer: about two launches. A choice."""
LAUNCH_ALARM_SHARE = 0.02
"""Share of `FALSE_ALARM_CHANCE`. Its high threshold already keeps it quiet. A choice."""

# Runs that were made apart

LARGEST_DRIFT = 0.03
"""Fraction. The most that a machine moves a whole suite. Real reruns of cuDF moved by 2.7%."""
LEVEL_SIGMAS = 4
"""Standard deviations by which whole runs of one side differ. Within them, a suite's shift is the
machine's, and beyond them one run is odd. Simulated on pools of unlike machines."""
SHIFT_SUITE_SIZE = 8
"""Series. From this many on, a larger shift than that fails the job. A choice."""
SMALL_SUITE_SIZE = 3
"""Series. With fewer, nothing is put down to drift. A choice."""
SMALL_SUITE_DRIFT = 0.01
"""Log. The drift allowed under `SUITE_SIZE` series. Processes on an H200 drifted by 0.8%."""
ASSUMED_SIGMA = 0.01
"""Log. The noise from run to run where nothing shows it: the noisiest simulated machine's."""
ASSUMED_ERROR = 0.03
"""Log. The standard error within a run whose file does not record it. A cautious choice."""
SMALLEST_SPREAD = 0.001
"""Log. The floor of the scatter that stands in for the noise of one run a side. Simulated."""
LARGEST_SPREAD = 0.08
"""Log. Its ceiling: more is change, not noise. A margin above `NOISIEST_SPREAD`."""
NOISIEST_SPREAD = 0.045
"""Log. The scatter of the noisiest real reruns on record, of cuDF."""
FEWEST_MOVES = 4
"""Series that must have moved one way for their moves to show the noise. A choice."""
EVIDENT_GAIN = 4
"""Ratio to the noise of the series that rose. A larger gain is kept out of it. A choice."""
ONE_RUN_CRITICAL = 6.0
"""Standard errors beyond which one run a side shows a change. Simulated, and quiet on real runs."""
ONE_RUN_DOF = 4
"""Degrees of freedom of an interval from one run a side. Simulated."""
FEWEST_DOF = 2
"""Degrees of freedom. A single repeat says less about the noise than the other series do."""
SURE_RISE = 0.2
"""Fraction. An interval wholly above it is no noise: in 20 pairs of real reruns, none began above
14%."""
LIKE_SPIKE = 0.8
"""Ratio of logs. An earlier spike of at least this part of a rise could explain it. A choice."""

# Interleaved rounds

LOOKS = (4, 6, 8, 12, 16, 24, 32)
"""Rounds after which the evidence is judged. Simulated."""
ROUNDS_TO_FAIL = 8
"""Rounds. With fewer, a state that is slow in some processes only can look slower. Simulated."""
ROUNDS_TO_TRIM = 16
"""Rounds from which a series is tested again without its outliers. Simulated."""
LAST_LOOK_SHARE = 0.3
"""Share of `FALSE_ALARM_CHANCE`. What the last look misses is never found. Simulated."""
CLEARING_CHANCE = 0.01
"""Probability that one look clears a series which is at its limit. A design goal."""
WELL_OVER = 0.01
"""Fraction above the threshold that all looks together clear at most `CLEARING_CHANCE` of."""
OUTLIER_FACTOR = 1.5
"""Ratio to the median size of a difference, above which a round is an outlier. Simulated."""
PAIR_SIGMA = math.sqrt(2) * ASSUMED_SIGMA
"""Log. The noise of the difference between two processes, where nothing shows it."""
COARSE_THRESHOLD = 0.05
"""Fraction. From this threshold on, fewer rounds than the first look can clear a series. Simulated:
below it, states that have two speeds 3% apart hide slowdowns."""
HIDING_QUANTILE = 0.025
"""Share of a pair's series that read lower than the noise is taken to reach. Simulated."""
LOW_SCATTER_FACTOR = 3
"""Ratio by which a pair's scatter may exceed that of its lowest quarter and be noise. A choice."""
SMALLEST_DISAGREEMENT = 0.05
"""Fraction. The least by which the first rounds must exceed later ones to be doubted. Above the 3%
of the simulated states that have two speeds."""
DISAGREEMENT_FACTOR = 3
"""Ratio of that excess to the largest scatter of the later rounds. Simulated."""
FEWEST_LATER_ROUNDS = 3
"""Rounds that it takes to show that scatter. A choice."""

# A run against a history

HISTORY_FEWEST_RUNS = 3
"""Runs. A shorter history is judged as separate runs are. A choice."""
HISTORY_ENOUGH_RUNS = 25
"""Runs. Fewer have shown few of the spikes, so the limit is raised. Simulated."""
HISTORY_RUNS = 40
"""Runs that a candidate is judged against. Enough to hold a spike that comes in 1 job of 20."""
YOUNG_RUNS = 10
"""Runs. In fewer, a few steps would pass for the noise, so large moves are left out. A choice."""
RECENT_RUNS = 5
"""Runs whose median is the level of a series that has just moved. A choice."""
SETTLED_RUNS = 20
"""Runs whose median is the level of a series that has not. Simulated."""
SETTLED_IN_SIGMAS = 1.5
"""Standard deviations between those two medians that noise explains, 99 times in 100."""
STEP_VARIANCE_FACTOR = 2
"""Ratio to the variance from moves, above which the variance around the median holds a step."""
RISEN_IN_SIGMAS = 3
"""Standard deviations above the level at which the newest run may hold a step. Simulated."""
RUNS_TO_LAST = 3
"""Runs that must keep a rise for it not to be a spike. From real histories of GPU projects."""
HELD_WITHIN = 0.2
"""Share of a rise within which the next run must lie to repeat it. A choice."""
RUNS_TO_KEEP_A_GAIN = 2
"""Runs on each side of a fall in a profile, for it to be no noise. A choice."""
SPIKY_QUANTILE = 0.9
"""Of the series' largest spikes, the size that fails no series. From a real GPU history."""
HIGHEST_SCORE_FACTOR = 2
"""Ratio. The earlier runs' highest score counts as at most this many times the next. A choice."""
UNSEEN_SPIKE = math.log(2)
"""Log. Beyond this, only a spike that the series itself has had excuses a rise. A choice."""
SHIFT_CHANCE = 0.005
"""Probability that the usual drift of a machine fails a whole suite. A choice."""
SPIKE_IN_SIGMAS = 3
"""Standard deviations. A reading further out is a spike. From a real history of hosted runs."""

# Steps in a history

STEP_FEWEST_POINTS = 20
"""Commits. A shorter series shows too little of its noise for any but large steps. Simulated."""
STEP_SIDE = 5
"""Commits for which a level must last. Simulated."""
STEP_WINDOW = 15
"""Commits. A level is the mean of at most this many. Simulated."""
STEP_CRITICAL, STEP_CRITICAL_IF_SHORT = 4.5, 100
"""Standard errors of a step: the first, plus the second over the number of commits. Simulated."""
LARGE_SURPLUS_SHARE = 0.5
"""Share of that second part which a step above `SURE_RISE` needs. Simulated on hosted machines."""
STEP_NOISE_FLOOR = 0.0005
"""Log. The least noise that a series is believed to have. Simulated."""
STEP_CLIP_SIGMAS, STEP_CLIP_WINDOW = 2, 7
"""Standard deviations around a running median of so many commits that a spike is cut to."""
STEP_JITTER_SHARE = 0.25
"""Share of the machine's move that adds to the error of a series' own. Simulated."""
POSITION_LIKELY, POSITION_POSSIBLE = 7.35, 25
"""Likelihood ratios that bound a step's commit: at 95% (Siegmund), and all but surely."""
LARGE_STEP = math.log(1.5)
"""Log. A step of this size counts from its second commit, in a series of any length. A choice."""
LARGE_STEP_SIGMAS = 4
"""Standard deviations that a large step must also reach. A choice."""
STAIR_SIGMAS = 6
"""Standard deviations from which rises that follow each other closely are told apart. A choice."""
ACCEPTED_FACTOR, ACCEPTED_SLACK = 1.2, 0.01
"""Ratio and log by which later commits may raise the estimate of an accepted step. A choice."""
UNLIKE_FACTOR = 2
"""Ratio to the usual distance between runs, above which two setups give other times. A choice."""

# Counters, unlike conditions, and runs without a time

GAIN_OF_LOST_WORK = 0.1
"""A state that stops declaring work, and gains over this, may have stopped doing it. A choice."""
UNLIKE_CLOCKS = 0.1
"""Fraction. Clocks that differ by more make the sides unlike. Real reruns differ by 7%."""
FALLS_TO_FAIL = 6
"""Ratio of logs. A count that also fell elsewhere must rise this many times as far. Real reruns
of cuDF, whose peak memory varies by itself, stay under it."""
FEWEST_TRIES = 4
"""Runs after which a state that always fails is given up. A choice."""
RUNS_TO_FORGIVE_A_VOID = 8
"""Runs among which a single void time is put down to a busy host. A choice."""
