// One benchmark: its measures against an axis, with a line for each value of the other axes.

const COMFORTABLE = { lines: 12, bars: 8 }; // Bars have only their 8 colours to tell them apart.
const ALL = -1;

/** The view's choices: the axis along x, a value or ALL for each axis, a measure for each panel. */
function sweepChoices(view) {
  return (view.choices ??= { ...axisChoices(view, view.along), measures: view.panels.map(() => 0) });
}

function variedAxes(view) {
  return [...view.axes.keys()].filter((axis) => view.axes[axis].labels.length > 1);
}

/** The axes whose values tell the lines apart. */
function otherAxes(view, along) {
  return variedAxes(view).filter((axis) => axis !== along && !view.axes[along].zipped.includes(axis));
}

/** Leaves as many axes free as give few enough lines to tell apart, and fixes the others. */
function axisChoices(view, along) {
  const fixed = view.axes.map(() => ALL);
  const size = (axis) => view.axes[axis].labels.length;
  const lineCount = (axes) => new Set(view.points.map((point) => pointName(view, point, axes))).size;
  const free = [];
  for (const axis of otherAxes(view, along).sort((a, b) => size(b) - size(a))) {
    const mayVary = [undefined, along, axis].includes(view.rivals);
    if (mayVary && lineCount([...free, axis]) <= COMFORTABLE[view.axes[along].mark]) free.push(axis);
    else fixed[axis] = view.points[0].at[axis];
  }
  return { along, fixed };
}

function chosenPoints(view, { fixed }) {
  const isChosen = (point) => fixed.every((value, axis) => value === ALL || point.at[axis] === value);
  return view.points.filter(isChosen);
}

function pointName(view, point, axes) {
  return axes.map((axis) => view.axes[axis].phrases[point.at[axis]]).join(" ");
}

/** The chosen points by the name of their line. */
function linesOf(view, choices) {
  const others = otherAxes(view, choices.along).filter((axis) => choices.fixed[axis] === ALL);
  const lines = new Map();
  for (const point of chosenPoints(view, choices)) {
    const name = pointName(view, point, others);
    (lines.get(name) ?? lines.set(name, []).get(name)).push(point);
  }
  return lines;
}

function measureChart(view, choices, lines, index) {
  const [axis, measure] = [view.axes[choices.along], view.measures[index]];
  const drawn = [...lines].slice(0, page.maxLines);
  const points = drawn.flatMap(([series, members]) =>
    members.flatMap(({ at, readings, side, detail }) => {
      const x = axis.positions[at[choices.along]];
      if (!readings[index]) return [];
      const [y, low, high, text, warned] = readings[index];
      const tip = [page.details[detail].title, `${side} ${text}`.trim()].join("\n");
      return { x, y, low, high, series, side, warned, tip, detail };
    }),
  );
  if (!points.length) return note("None of the chosen states has this figure.");
  const template = axis.mark + (view.overlay ? " overlay" : "");
  const names = drawn.map(([name]) => name);
  const series = names[0] ? { scale: { domain: names } } : { legend: null };
  const channels = { x: axis.channel, y: measure.channels[axis.mark], color: series, shape: series };
  const legend = view.overlay ? [...names, "candidate"] : names;
  return chart(`${measure.name} against ${axis.name}`, template, { points }, { channels, legend });
}

function panelCard(view, choices, lines, panel, position) {
  const holder = el("div");
  const show = (chosen) => {
    const index = panel.measures[(choices.measures[position] = chosen)];
    fill(holder, note(view.measures[index].note), measureChart(view, choices, lines, index));
  };
  const names = panel.measures.map((index) => view.measures[index].name);
  show(choices.measures[position]);
  const control = names.length > 1 && choice(panel.name, names, choices.measures[position], show);
  return card(panel.name, control || note(names[0] !== panel.name && names[0]), holder);
}

function phasesCard(view, choices) {
  const hasPhases = (point) => view.phases.some((index) => point.readings[index]);
  const states = chosenPoints(view, choices).filter(hasPhases);
  if (!states.length) return null;
  const free = variedAxes(view).filter((axis) => choices.fixed[axis] === ALL);
  const points = states.slice(0, page.maxBars).flatMap((point) =>
    view.phases.flatMap((index, order) => {
      if (!point.readings[index]) return [];
      const [[time, , , text], phase] = [point.readings[index], view.measures[index].name];
      const name = `${pointName(view, point, free)} ${point.side}`.trim();
      return { name, phase, order, time, tip: `${phase}: ${text}`, detail: point.detail };
    }),
  );
  const legend = view.phases.map((index) => view.measures[index].name);
  const cut = states.length > page.maxBars && `The first ${page.maxBars} of ${count(states.length)}`;
  return card("Phases", note(cut), chart("Share of each phase", "phases", { points }, { legend }));
}

function axisControls(view, choices, onChange) {
  const varied = variedAxes(view);
  const fixers = el("div", { class: "bar" });
  const showFixers = () =>
    fill(fixers, otherAxes(view, choices.along).map((axis) => {
      const { name, labels } = view.axes[axis];
      return el("label", {}, name, choice(name, ["all", ...labels], choices.fixed[axis] + 1, (chosen) => {
        choices.fixed[axis] = chosen - 1;
        onChange();
      }));
    }));
  const names = varied.map((axis) => view.axes[axis].name);
  const along = choice("Against", names, varied.indexOf(choices.along), (chosen) => {
    Object.assign(choices, axisChoices(view, varied[chosen]));
    showFixers();
    onChange();
  });
  showFixers();
  return varied.length > 1 && [el("label", {}, "Against", along), fixers];
}

function sweepView(view) {
  const choices = sweepChoices(view);
  const cards = el("div", { class: "cards" });
  const excess = el("div");
  const show = () => {
    const lines = linesOf(view, choices);
    const text = `Showing ${page.maxLines} of ${count(lines.size)} lines. Choose a value of an axis.`;
    fill(excess, lines.size > page.maxLines && message(text, "doubt"));
    excess.hidden = lines.size <= page.maxLines;
    const panels = view.along === null ? [] : view.panels;
    fill(cards, panels.map((panel, i) => panelCard(view, choices, lines, panel, i)), phasesCard(view, choices));
  };
  show();
  const { rows } = view.table;
  return [
    heading(view, axisControls(view, choices, show)),
    rows.length === 1 ? detailContent(page.details[rows[0].detail]) : [excess],
    cards,
    (view.pictures ?? []).map(pictureCard),
    rows.length > 1 && tableCard(view.table),
  ];
}
