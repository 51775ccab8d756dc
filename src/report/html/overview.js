// The top of the page: totals, the chart of scores, and what was not read.

const SCORE_BINS = 20;
const CAUSES_LISTED = 2;

function tally(values) {
  const counts = new Map();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  return counts;
}

/** A bar's coloured parts, each as long as its verdict's count. */
function segments(counts) {
  return VERDICTS.filter((verdict) => counts.has(verdict)).map((verdict) => {
    const segment = element(`span.${verdict}`);
    segment.style.flexGrow = counts.get(verdict);
    return segment;
  });
}

function showTotals(items, summary, onToggle) {
  const counts = tally(items.map((item) => item.verdict));
  const flagged = items.filter((item) => item.flagged).length;
  const total = counted(items.length, "item");
  byId("headline").textContent = `${flagged ? grouped(flagged) : "None"} of ${total} flagged`;
  byId("coverage").textContent = summary.coverage;
  byId("shares").append(...segments(counts));
  for (const verdict of VERDICTS) {
    const count = element("strong", grouped(counts.get(verdict) ?? 0));
    const tile = button(`button.tile.${verdict}`, () => onToggle(verdict), count, element("span", verdict));
    tile.value = verdict;
    tile.disabled = !counts.has(verdict);
    byId("verdicts").append(tile);
  }
}

function showScores(items) {
  const bins = Array.from({ length: SCORE_BINS }, () => []);
  for (const item of items) {
    const bin = Math.floor(item.score * SCORE_BINS);
    bins[Math.max(0, Math.min(SCORE_BINS - 1, bin))].push(item.verdict);
  }
  const tallest = Math.max(1, ...bins.map((bin) => bin.length));
  const edge = (index) => (index / SCORE_BINS).toFixed(2);
  const bars = bins.map((bin, index) => {
    const bar = element("div.bar", segments(tally(bin)));
    bar.style.height = percent(Math.sqrt(bin.length / tallest));
    bar.title = `${edge(index)} to ${edge(index + 1)}: ${counted(bin.length, "item")}`;
    return bar;
  });
  const filled = bars.filter((bar) => bar.hasChildNodes());
  byId("histogram").append(...bars);
  byId("histogram").ariaLabel = `Scores. ${filled.map((bar) => bar.title).join("; ")}`;
}

function showGaps(items, summary, onShow) {
  const incomplete = items.filter((item) => !item.complete);
  const causes = tally(incomplete.map((item) => item.cause));
  const commonest = [...causes].sort((a, b) => b[1] - a[1]).slice(0, CAUSES_LISTED);
  const whole = !summary.partial && incomplete.length === 0;
  const lines = element(
    "div",
    whole && element("p", "Every item was read in full."),
    summary.caveats.map((caveat) => element("p", caveat)),
    element(
      "ul.causes",
      commonest.map(([why, count]) => element("li", element("b", grouped(count)), element("span", why))),
    ),
  );
  if (incomplete.length > 0) byId("gaps").append(button("button.plain", onShow, "List them →"));
  byId("gaps").append(lines);
  byId("gaps").classList.toggle("partial", summary.partial);
}

