// Finds the items that mention every word and quoted phrase of a query.

/** The ways in which analysts defang each sign. */
const DEFANGED = Object.entries({ "://": "://", ".": "\\.|dot", "@": "@|at", ":": ":", "/": "/" }).map(
  ([sign, forms]) => ({ sign, source: `\\s*[[({]\\s*(?:${forms})\\s*[\\])}]\\s*` }),
);

const escaped = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

function refanged(query) {
  return DEFANGED.reduce((text, { sign, source }) => text.replace(new RegExp(source, "gi"), sign), query);
}

/** A quote that is still open reaches to the end, as it does while a phrase is being typed. */
function termsOf(query) {
  const terms = refanged(query).matchAll(/["“”„]([^"“”]*)["“”]?|\S+/g);
  return [...terms].map(([word, phrase]) => (phrase ?? word).trim()).filter(Boolean);
}

/** Matches a term as it was sent, as the page shows it, and as a sender may have defanged it. */
function patternOf(term) {
  const source = term.replace(/h(?:tt|xx)p|:\/\/|\s+|./gis, (piece) => {
    const defanged = DEFANGED.find(({ sign }) => sign === piece);
    // With its optional spaces, a leading form would take quadratic time on a long run of them.
    if (defanged) return `(?:${escaped(piece)}|${defanged.source.replaceAll("\\s*", " ?")})`;
    if (/\s/.test(piece)) return "\\s+";
    return piece.length > 1 ? "h(?:tt|xx)p" : escaped(piece);
  });
  return new RegExp(source, "i");
}

/** Tests each of a table's texts at most once. */
function tester(texts, pattern) {
  const [hit, miss] = [1, 2];
  const known = new Uint8Array(texts.length);
  return (index) => (known[index] ||= pattern.test(texts[index]) ? hit : miss) === hit;
}

/** `candidates` are in scan order, so that each batch's testers are made once. */
function mentioning(candidates, term) {
  const pattern = patternOf(term);
  const [spansSteps, mayBeDate] = [term.includes("!"), /\d-\d/.test(term)];
  let batch, inRows, inDetails;
  return candidates.filter((item) => {
    if (item.batch !== batch) {
      batch = item.batch;
      [inRows, inDetails] = [batch.texts, batch.details.texts].map((texts) => tester(texts, pattern));
    }
    return (
      [item.title, item.sender, item.reason, item.groupKey, item.thread].some((text) => pattern.test(text)) ||
      item.recipientTexts.some(inRows) ||
      (spansSteps ? pattern.test(item.address) : item.stepTexts.some(inRows)) ||
      (mayBeDate && item.time !== null && pattern.test(minuteOf(item.time))) ||
      item.detailsHave(inDetails)
    );
  });
}

const search = (candidates, query) => termsOf(query).reduce(mentioning, candidates);

