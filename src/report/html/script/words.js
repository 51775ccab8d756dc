// How numbers, times and lists are counted and written.

const grouped = (number) => number.toLocaleString("en-US");
const counted = (number, noun) => `${grouped(number)} ${noun}${number === 1 ? "" : "s"}`;
const roundedDown = (score, digits) => (Math.floor(score * 10 ** digits + 1e-9) / 10 ** digits).toFixed(digits);
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

/** The one form of a time on the page, in UTC. */
const minuteOf = (time) => (time === null ? "no date" : new Date(time).toISOString().slice(0, 16).replace("T", " "));
const timeNode = (time) => element("time", minuteOf(time));

/** Each distinct value with its count, the commonest first. */
function tally(values) {
  const counts = new Map();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return commonestFirst([...counts]);
}

const commonestFirst = (counts) => counts.sort((a, b) => b[1] - a[1]);
const distinct = (values) => tally(values).map(([value]) => value);

/** The first few of `values`, and then how many are left. */
function abridged(values, most) {
  return values.length > most ? [...values.slice(0, most), `and ${grouped(values.length - most)} more`] : values;
}

/** As in "3 phishing, 2 benign". */
function verdictCounts(items) {
  const counts = new Map(tally(items.map((item) => item.verdict)));
  const present = VERDICTS.filter((verdict) => counts.has(verdict));
  return present.map((verdict) => `${grouped(counts.get(verdict))} ${verdict}`).join(", ");
}

