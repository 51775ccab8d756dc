// Flagged messages over time. A period is the start of a time as the page writes it, such as "2026-09".

const MOST_BARS = 130;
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

/** The dated messages, oldest first, without those that lie far from all others. */
function plausiblyDated(messages) {
  const dated = messages.filter((item) => item.time !== null).sort(oldestFirst);
  if (dated.length === 0) return dated;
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
  slot.title = slot.ariaLabel = `${period}: ${verdictCounts(messages)}`;
  return slot;
}

function timelineCard() {
  const flagged = items.filter((item) => item.flagged && item.isMessage);
  const dated = plausiblyDated(flagged);
  if (dated.length === 0) return null;
  const [first, last] = [dated[0], dated.at(-1)];
  const unit = UNITS.find(({ step }) => (last.time - first.time) / step < MOST_BARS) ?? UNITS.at(-1);
  const periods = [...periodsOf(dated, unit)];
  const tallest = Math.max(...periods.map(([, messages]) => messages.length));
  const end = (label, item) => button("button.link", () => goToItem(item), `${label} `, timeNode(item.time));
  const left = flagged.length - dated.length;
  return card(
    "timeline",
    ["Flagged mail over time", element("span.muted", `by ${unit.name}, at most ${grouped(tallest)} in one`)],
    null,
    element("div.bars", periods.map(([period, messages]) => timelineBar(period, messages, tallest))),
    element("div.axis", end("First", first), first !== last && end("Last", last)),
    left > 0 && element("p.muted", `Not shown: ${counted(left, "message")} with no date, or one far from the rest.`),
  );
}

