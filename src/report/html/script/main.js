// Shows the view, and wires the masthead and the keyboard.

const isVisible = (node) => node.checkVisibility({ visibilityProperty: true });

function render() {
  const isOverview = view.screen === "overview";
  document.body.dataset.screen = view.screen;
  byId("to-overview").ariaCurrent = isOverview;
  byId("to-list").ariaCurrent = !isOverview;
  if (isOverview || !haveDetailsLoaded()) return;
  renderWorkspace();
  // The keyboard must not stay on something that has just been hidden or removed.
  if (document.activeElement === document.body || !isVisible(document.activeElement)) {
    byId(isVisible(byId("list")) ? "list" : "pane").focus();
  }
}

function backToList() {
  // Beside the list the report stays in sight, so there is no step to take.
  (view.screen === "overview" || !isVisible(byId("list")) ? go : adjust)({ screen: "list" });
  byId("list").focus();
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const current = dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  dataset.theme = current === "dark" ? "light" : "dark";
}

/** Returns whether the key was used. */
function press({ key, target }) {
  if (target === byId("search")) {
    if (key !== "ArrowDown" && key !== "Enter") return false;
    backToList();
  } else if (key === "/") {
    backToList();
    byId("search").focus();
  } else if (view.screen === "overview" || target.matches("select")) {
    return false;
  } else if (key === "Escape") {
    backToList();
  } else {
    // The arrows move the list wherever the focus is. Its other keys also press buttons and scroll the report.
    const isForList = target === byId("list") || ["ArrowDown", "ArrowUp", "j", "k"].includes(key);
    return isForList && isVisible(byId("list")) && list.press(key);
  }
  return true;
}

fill(byId("overview"), overviewCards());
byId("mail-note").hidden = !hasMail;
byId("privacy-note").hidden = !items.some((item) => item.isMessage && !item.flagged);
setUpControls();
render();
// For benches/report_page.rs.
requestAnimationFrame(() => performance.mark("overview"));

byId("to-overview").addEventListener("click", () => go({ screen: "overview" }));
for (const id of ["to-list", "back"]) byId(id).addEventListener("click", backToList);
byId("theme").addEventListener("click", switchTheme);
byId("print").addEventListener("click", () => {
  clearPrintout();
  print();
});
addEventListener("DOMContentLoaded", render);
addEventListener("popstate", followUrl);
addEventListener("beforeprint", fillPrintout);
addEventListener("afterprint", clearPrintout);
addEventListener("keydown", (event) => {
  if (!event.ctrlKey && !event.metaKey && !event.altKey && press(event)) event.preventDefault();
});
