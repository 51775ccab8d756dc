// Wires the controls to the list.

/** Paper has no window to scroll, so a printout stops here and says so. */
const MOST_PRINTED = 500;

const items = loadItems();
const summary = JSON.parse(document.querySelector("script.summary").textContent);
const chosenVerdicts = new Set();
const openGroups = new Set();
const sortedBy = {};
let matching = [];

/** Finds the items that are related to an open one. */
const catalogue = {
  at(steps) {
    const address = steps.join("!");
    return items.find((item) => item.stepTexts.length === steps.length && item.address === address);
  },
  inside(holder) {
    const depth = holder.steps.length;
    const prefix = `${holder.address}!`;
    return items.filter((item) => item.stepTexts.length > depth && item.address.startsWith(prefix));
  },
  peersOf: (item) => (item.group ? items.filter((peer) => peer.group === item.group && peer !== item) : []),
  reveal(item) {
    if (!item.matches) clearFilters();
    openGroups.add(item.group);
    refresh((row) => row === item);
    byId("pane").focus({ preventScroll: true });
  },
};

const list = new WindowedList(byId("list"), {
  render(row) {
    if (row instanceof Group) return groupRow(row, openGroups.has(row.key));
    const node = itemRow(row);
    node.classList.toggle("member", byId("grouped").checked && row.listedInGroup);
    return node;
  },
  select(row) {
    const account = row instanceof Group ? groupAccount : itemAccount;
    byId("account").replaceChildren(row ? account(row, catalogue) : "");
    byId("pane").scrollTop = 0;
  },
  open(row) {
    if (row instanceof Group) {
      toggle(openGroups, row.key);
      refresh((other) => other.key === row.key);
    } else {
      document.body.classList.add("reading");
      // On a narrow screen the report covers the list, so the keyboard follows it.
      if (byId("back").offsetParent) byId("pane").focus();
    }
  },
});

function toggle(set, value) {
  if (!set.delete(value)) set.add(value);
}

/** Applies the controls, and selects the row that `isWanted` accepts or else the first. */
function refresh(isWanted = () => true) {
  const order = byId("order").value;
  const isShown = KINDS_SHOWN[byId("show").value];
  const isChosen = (item) => chosenVerdicts.size === 0 || chosenVerdicts.has(item.verdict);
  sortedBy[order] ??= [...items].sort(ORDERS[order]);
  const found = search(items.filter((item) => isShown(item) && isChosen(item)), byId("search").value);
  for (const item of items) item.matches = false;
  for (const item of found) item.matches = true;
  matching = sortedBy[order].filter((item) => item.matches);
  const rows = byId("grouped").checked ? groupRows(matching, openGroups) : matching;
  list.setRows(rows, rows.findIndex(isWanted));

  const total = counted(items.length, "item");
  const isFiltered = matching.length < items.length;
  byId("count").value = isFiltered ? `${grouped(matching.length)} of ${total}` : total;
  byId("reset").hidden = !isFiltered;
  for (const tile of byId("verdicts").children) tile.ariaPressed = chosenVerdicts.has(tile.value);
}

function clearFilters() {
  chosenVerdicts.clear();
  byId("search").value = "";
  byId("show").value = "all";
}

function backToList() {
  document.body.classList.remove("reading");
  byId("list").focus();
}

function fillPrintout() {
  const printed = matching.slice(0, MOST_PRINTED);
  const cut = printed.length < matching.length ? `, of which the first ${MOST_PRINTED} are printed` : "";
  byId("printout").replaceChildren(
    element("p.muted", `${byId("count").value}${cut}`),
    ...printed.map((item) => (item.flagged || !item.complete ? itemAccount(item) : itemRow(item))),
  );
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const current = dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  dataset.theme = current === "dark" ? "light" : "dark";
}

function onKey(event) {
  const inSearch = event.target === byId("search");
  if (event.key === "/" && !inSearch) {
    document.body.classList.remove("reading");
    byId("search").focus();
  } else if (inSearch ? ["ArrowDown", "Enter"].includes(event.key) : event.key === "Escape") {
    backToList();
  } else {
    return;
  }
  event.preventDefault();
}

showTotals(items, summary, (verdict) => {
  toggle(chosenVerdicts, verdict);
  refresh();
});
showScores(items);
showGaps(items, summary, () => {
  clearFilters();
  byId("show").value = "incomplete";
  refresh();
  backToList();
});
refresh();

for (const id of ["search", "show", "order", "grouped"]) byId(id).addEventListener("input", () => refresh());
byId("reset").addEventListener("click", () => {
  clearFilters();
  refresh();
  backToList();
});
byId("back").addEventListener("click", backToList);
byId("theme").addEventListener("click", switchTheme);
byId("print").addEventListener("click", () => print());
addEventListener("beforeprint", fillPrintout);
addEventListener("afterprint", () => byId("printout").replaceChildren());
addEventListener("keydown", onKey);
