// A list that keeps only its visible rows in the document, so its length costs nothing.

/** Browsers cap an element's height. A longer list scrolls proportionally faster. */
const TALLEST_EXTENT = 8_000_000;

class WindowedList {
  rows = [];
  selected = -1;

  /** `handlers` has `render(row)`, `move(row)` and `open(row)`. The last two lead to `show`. */
  constructor(viewport, handlers) {
    this.viewport = viewport;
    this.extent = viewport.querySelector(".extent");
    this.window = viewport.querySelector(".rows");
    this.handlers = handlers;
    viewport.addEventListener("scroll", () => this.draw());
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

  show(rows, selected) {
    this.rows = rows;
    this.selected = selected;
    this.draw();
    const { viewport, rowHeight, pace } = this;
    const top = this.selected * rowHeight;
    const lowest = top + rowHeight - viewport.clientHeight;
    viewport.scrollTop = Math.max(lowest, Math.min(top, viewport.scrollTop * pace)) / pace;
    this.draw();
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
    if (option) this.handlers.open(this.rows[option.ariaPosInSet - 1]);
  }

  /** Returns whether the key is one of the list's. */
  press(key) {
    const page = Math.floor(this.viewport.clientHeight / this.rowHeight);
    const all = this.rows.length;
    const moves = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1, PageDown: page, PageUp: -page, End: all, Home: -all };
    if (all === 0) return false;
    if (key in moves) this.handlers.move(this.rows[Math.min(Math.max(this.selected + moves[key], 0), all - 1)]);
    else if (key === "Enter" || key === " ") this.handlers.open(this.rows[this.selected]);
    else return false;
    return true;
  }
}

