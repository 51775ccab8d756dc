// Flagged messages over time. A period is the start of a time as the page writes it, such as "2026-09".

const MOST_BARS = 130;
const MOST_TICKS = 9;
const DAY_MS = 86_400_000;
/** Each with the length of a period's name, and a step that skips no period. */
const UNITS = [
  { name: "hour", letters: 13, step: DAY_MS / 24 },
  { name: "day", letters: 10, step: DAY_MS },
  { name: "month", letters: 7, step: 28 * DAY_MS },
  { name: "year", letters: 4, step: 365 * DAY_MS },
];
/** Senders forge dates. The range is set without this share at either end, so that a few cannot flatten the chart. */
const OUTLYING_SHARE = 0.05;

const isInPeriod = (time, period) => minuteOf(time).startsWith(period);
const spelledOut = (period) => (period.includes(" ") ? `${period}:00` : period);

/** `dated` is in order, oldest first. */
function withoutOutliers(dated) {
  const outliers = Math.floor(dated.length * OUTLYING_SHARE);
  const [early, late] = [dated[outliers].time, dated.at(-1 - outliers).time];
  const margin = Math.max(late - early, 90 * DAY_MS);
  return dated.filter((item) => item.time >= early - margin && item.time <= late + margin);
}

/** Every period from the first message to the last, each with its messages. */
function periodsOf(dated, unit) {
  const periodOf = (time) => minuteOf(time).slice(0, unit.letters);
  const periods = new Map();
  for (let time = dated[0].time; time < dated.at(-1).time; time += unit.step) periods.set(periodOf(time), []);
  return new Map([...periods, ...Map.groupBy(dated, (item) => periodOf(item.time))]);
}

function timelineBar(period, messages, tallest) {
  if (messages.length === 0) return element("span.slot");
  const bar = element("span.bar", segments(new Map(tally(messages.map((item) => item.verdict)))));
  bar.style.height = percent(messages.length / tallest);
  const slot = button("button.slot", () => goToList({ show: "flagged", period, order: "oldest" }), bar);
  slot.title = slot.ariaLabel = `${spelledOut(period)}: ${verdictCounts(messages)}`;
  return slot;
}

/** Names every few periods, each at the start of its bar. */
function timelineAxis(names) {
  const every = Math.ceil(names.length / MOST_TICKS);
  const ticks = names.filter((_, index) => index % every === 0).map((name, index) => {
    const span = Math.min(every, names.length - index * every);
    const tick = element("span", span === every && spelledOut(name));
    tick.style.width = percent(span / names.length);
    return tick;
  });
  return element(every === 1 ? "div.axis.centred" : "div.axis", ticks);
}

function timelineCard() {
  const flagged = items.filter((item) => item.flagged && item.isMessage);
  const dated = flagged.filter((item) => item.time !== null).sort(oldestFirst);
  if (dated.length === 0) return null;
  const charted = withoutOutliers(dated);
  const unit = UNITS.find(({ step }) => (charted.at(-1).time - charted[0].time) / step < MOST_BARS) ?? UNITS.at(-1);
  const periods = [...periodsOf(charted, unit)];
  const tallest = Math.max(...periods.map(([, messages]) => messages.length));
  const end = (label, item) => button("button.plain", () => goToItem(item), `${label} `, timeNode(item.time));
  const uncharted = [
    flagged.length > dated.length && `${counted(flagged.length - dated.length, "message")} with no date`,
    dated.length > charted.length && `${counted(dated.length - charted.length, "message")} dated far from the rest`,
  ].filter(Boolean);
  return card(
    "timeline",
    ["Flagged mail over time", element("span.muted", `by ${unit.name}; the tallest bar is ${counted(tallest, "message")}`)],
    element("span.ends", end("First", dated[0]), dated.length > 1 && end("Last", dated.at(-1))),
    element("div.bars", periods.map(([period, messages]) => timelineBar(period, messages, tallest))),
    timelineAxis(periods.map(([period]) => period)),
    uncharted.length > 0 && element("p.muted", `Not in the chart: ${uncharted.join(", and ")}.`),
  );
}

