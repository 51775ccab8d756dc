// A list that keeps only its visible rows in the document, so its length costs nothing.

/** Browsers cap an element's height. A longer list scrolls proportionally faster. */
const TALLEST_EXTENT = 8_000_000;

class WindowedList {
  rows = [];
  selected = -1;

  /** `handlers` has `render(row)`, `select(row)` and `open(row)`. */
  constructor(viewport, handlers) {
    this.viewport = viewport;
    this.extent = viewport.querySelector(".extent");
    this.window = viewport.querySelector(".rows");
    this.handlers = handlers;
    viewport.addEventListener("scroll", () => this.draw());
    viewport.addEventListener("keydown", (event) => this.onKey(event));
    viewport.addEventListener("click", (event) => this.onClick(event));
    new ResizeObserver(() => this.draw()).observe(viewport);
  }

  get rowHeight() {
    return parseFloat(getComputedStyle(this.viewport).getPropertyValue("--row-height"));
  }

  /** Pixels of list for each pixel of scrolling. */
  get pace() {
    const full = this.rows.length * this.rowHeight;
    const view = this.viewport.clientHeight;
    return full > TALLEST_EXTENT ? (full - view) / (TALLEST_EXTENT - view) : 1;
  }

  setRows(rows, selected) {
    this.rows = rows;
    this.draw();
    this.select(selected);
  }

  select(index) {
    this.selected = Math.min(Math.max(index, 0), this.rows.length - 1);
    const { viewport, rowHeight, pace } = this;
    const top = this.selected * rowHeight;
    const lowest = top + rowHeight - viewport.clientHeight;
    viewport.scrollTop = Math.max(lowest, Math.min(top, viewport.scrollTop * pace)) / pace;
    this.draw();
    this.handlers.select(this.rows[this.selected]);
  }

  draw() {
    const { viewport, rowHeight } = this;
    this.extent.style.height = `${Math.min(this.rows.length * rowHeight, TALLEST_EXTENT)}px`;
    const offset = Math.max(0, viewport.scrollTop * this.pace);
    // A screenful on either side covers what a quick scroll shows before the next draw.
    const screenful = Math.ceil(viewport.clientHeight / rowHeight);
    const first = Math.max(0, Math.floor(offset / rowHeight) - screenful);
    const shown = this.rows.slice(first, first + 3 * screenful + 1);
    this.window.style.top = `${viewport.scrollTop - offset + first * rowHeight}px`;
    this.window.replaceChildren(...shown.map((row, index) => this.option(row, first + index)));
    viewport.setAttribute("aria-activedescendant", `row-${this.selected}`);
  }

  option(row, index) {
    const option = this.handlers.render(row);
    option.id = `row-${index}`;
    option.role = "option";
    option.ariaSelected = index === this.selected;
    option.ariaPosInSet = index + 1;
    option.ariaSetSize = this.rows.length;
    return option;
  }

  onClick(event) {
    const option = event.target.closest("[role=option]");
    if (!option) return;
    this.select(option.ariaPosInSet - 1);
    this.handlers.open(this.rows[this.selected]);
  }

  onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || this.rows.length === 0) return;
    const page = Math.floor(this.viewport.clientHeight / this.rowHeight);
    const all = this.rows.length;
    const moves = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1, PageDown: page, PageUp: -page, End: all, Home: -all };
    if (event.key in moves) this.select(this.selected + moves[event.key]);
    else if (event.key === "Enter" || event.key === " ") this.handlers.open(this.rows[this.selected]);
    else return;
    event.preventDefault();
  }
}

