// The list, and beside it the report on its chosen row.

const openGroups = new Set();
/** What the list and the report were last made from, since moving through a long list must not filter it again. */
const rendered = { filters: null, matching: [], rows: null, subject: null };
let lastChosenRow;

const choiceOf = (row) => (row instanceof GroupRow ? { item: "", group: row.group.key } : { item: row.address, group: "" });

const list = new WindowedList(byId("list"), {
  render: (row) => (row instanceof GroupRow ? groupRow(row) : itemRow(row, view.grouped && row.group)),
  move(row) {
    lastChosenRow = row;
    adjust(choiceOf(row));
  },
  open(row) {
    lastChosenRow = row;
    if (row instanceof GroupRow) setOpen(row.group, !row.isOpen);
    go({ screen: "report", ...choiceOf(row) });
  },
});

function setOpen(group, isOpen) {
  if (openGroups.has(group) === isOpen) return;
  openGroups[isOpen ? "add" : "delete"](group);
  rendered.rows = null;
}

/** Merged scans may hold an address twice, so the row that the reader chose comes before a look-up. */
function chosenSubject() {
  if (view.group) return groups.get(view.group);
  if (view.item) return lastChosenRow?.address === view.item ? lastChosenRow : itemAt(view.item);
}

function renderWorkspace() {
  const filters = JSON.stringify({ ...view, ...NO_CHOICE, screen: "" });
  if (filters !== rendered.filters) Object.assign(rendered, { filters, matching: matchingItems(view), rows: null });
  renderControls(rendered.matching);

  const chosen = chosenSubject();
  if (view.grouped && chosen?.group) setOpen(chosen.group, true);
  const rows = (rendered.rows ??= view.grouped ? withGroupRows(rendered.matching, openGroups) : rendered.matching);
  const subjectOf = (row) => (row instanceof GroupRow ? row.group : row);
  const index = chosen ? Math.max(0, rows.findIndex((row) => subjectOf(row) === chosen)) : 0;
  list.show(rows, index);
  renderDetails(subjectOf(rows[index]));
}

function renderDetails(subject) {
  if (subject === rendered.subject) return;
  rendered.subject = subject;
  fill(byId("details"), subject && (subject instanceof Group ? groupDetails : itemDetails)(subject));
  byId("pane").scrollTop = 0;
}

