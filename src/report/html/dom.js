// Builds elements. Strings only ever become text nodes, never markup.

const byId = (id) => document.getElementById(id);

/** Makes an element from "tag.class.class". Children may be nested lists; falsy ones are dropped. */
function element(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.className = classes.join(" ");
  for (const child of children.flat(Infinity)) if (child) node.append(child);
  return node;
}

function button(selector, onClick, ...children) {
  const node = element(selector, children);
  node.type = "button";
  node.addEventListener("click", onClick);
  return node;
}

const badge = (verdict) => element(`span.badge.${verdict}`, verdict);
const grouped = (number) => number.toLocaleString("en-US");
const counted = (number, noun) => `${grouped(number)} ${noun}${number === 1 ? "" : "s"}`;
const roundedDown = (score, digits) => (Math.floor(score * 10 ** digits + 1e-9) / 10 ** digits).toFixed(digits);
const percent = (fraction) => `${100 * fraction}%`;

