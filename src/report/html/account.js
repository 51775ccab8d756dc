// How an item or a group is shown: as a row of the list, and in full.

const RELATIVES_LISTED = 20;

function row(selector, item, name, detail, aside) {
  return element(
    `${selector}.${item.verdict}`,
    badge(item.verdict),
    element("span.name", name),
    element("span.score", roundedDown(item.score, 2)),
    element("span.aside", aside),
    element("span.detail", detail),
  );
}

function itemRow(item) {
  const kind = item.kind === "apk" ? "app" : item.kind;
  const aside = item.complete || item.verdict === "unknown" ? kind : "partly read";
  return row("div.row", item, item.name, item.reason || item.sender || item.address, aside);
}

const worstOf = (group) => group.members.reduce((a, b) => (ORDERS.risk(a, b) <= 0 ? a : b));

function describeGroup(group) {
  const size = group.members.length;
  return group.members[0].groupKind === "campaign"
    ? `${counted(size, "message")} in one campaign`
    : `${counted(size, "app")} that claim one signer`;
}

function groupRow(group, isOpen) {
  const worst = worstOf(group);
  const name = `${isOpen ? "▾" : "▸"} ${describeGroup(group)}`;
  return row("div.row.group", worst, name, worst.name, worst.groupKind);
}

function section(heading, entries) {
  return entries.length > 0 && element("section", element("h3", heading), entries);
}

function findingBlock(finding) {
  return element(
    `div.finding.${finding.suggests}`,
    element("h4", finding.title),
    element(
      "p.about",
      element("span.weight", finding.weight),
      element("code", finding.id),
      finding.attack.map((id) => element("span.chip", `ATT&CK ${id}`)),
    ),
    element("ul.evidence", finding.evidence.map((line) => element("li", line))),
  );
}

function modelBlock(model) {
  const mark = (selector, property, at) => {
    const node = element(selector);
    node.style[property] = percent(at);
    return node;
  };
  const tone = model.score >= model.malicious ? "malware" : model.score >= model.suspicious ? "suspicious" : "benign";
  const gauge = element(
    `div.gauge.${tone}`,
    mark("span.level", "width", model.score),
    [model.suspicious, model.malicious].map((at) => mark("span.threshold", "left", at)),
  );
  return element(
    "div.model",
    element("h4", model.name),
    gauge,
    element("p.about", element("b", roundedDown(model.score, 3)), model.standing),
    element("p.features", model.reasons.map((reason) => element("span.chip", reason))),
  );
}

function factBlock({ label, values }) {
  return element("dl.fact", element("dt", label), element("dd", values.map((value) => element("div", value))));
}

function itemLinks(items, catalogue) {
  const links = items.slice(0, RELATIVES_LISTED).map((item) => {
    return button("button.relative", () => catalogue.reveal(item), badge(item.verdict), element("span", item.name));
  });
  const rest = items.length - links.length;
  return rest > 0 ? [...links, element("p.muted", `and ${grouped(rest)} more`)] : links;
}

/** The address, step by step. A step that has a report of its own leads to it. */
function chain(item, catalogue) {
  const steps = item.steps.map((step, index, all) => {
    const holder = index < all.length - 1 && catalogue?.at(all.slice(0, index + 1));
    if (!holder) return element("span", step);
    return button("button.plain", () => catalogue.reveal(holder), step, holder.title && ` (${holder.title})`);
  });
  return element("ol.chain", steps.map((step) => element("li", step)));
}

/** An item's own report. Without a `catalogue`, as on paper, it links to no other item. */
function itemAccount(item, catalogue) {
  const { sentence, findings, models, unread, facts } = item.account();
  const peers = catalogue?.peersOf(item) ?? [];
  return element(
    `article.account.${item.verdict}`,
    element("p.verdict", badge(item.verdict), element("span.muted", `score ${roundedDown(item.score, 2)}`)),
    element("h2", item.name),
    item.sender && element("p.sender.muted", item.sender),
    element("p.sentence", sentence),
    section("Findings", findings.map(findingBlock)),
    section("Models", models.map(modelBlock)),
    section("Not read", unread.map(factBlock)),
    section(item.steps.length > 1 ? "Chain of containers" : "File", [chain(item, catalogue)]),
    catalogue && section("Inside it", itemLinks(catalogue.inside(item), catalogue)),
    section("Facts", [{ label: "Address", values: [item.address] }, ...facts].map(factBlock)),
    catalogue && section(`Same ${item.groupKind}`, itemLinks(peers, catalogue)),
  );
}

function groupAccount(group, catalogue) {
  const worst = worstOf(group);
  const counts = tally(group.members.map((item) => item.verdict));
  const verdicts = VERDICTS.filter((v) => counts.has(v)).map((v) => `${grouped(counts.get(v))} ${v}`);
  const identity = { label: worst.groupKind === "campaign" ? "Campaign" : "Claimed signer", values: [group.key] };
  return element(
    `article.account.${worst.verdict}`,
    element("p.verdict", badge(worst.verdict), element("span.muted", "at worst")),
    element("h2", describeGroup(group)),
    element("p.sentence", verdicts.join(", ")),
    section("Facts", [factBlock(identity)]),
    section("Members", itemLinks(group.members, catalogue)),
  );
}

