// Loads, filters, sorts and groups the items. The layout of the data is set in batch.rs.

const VERDICTS = ["malware", "phishing", "spam", "suspicious", "unknown", "benign"];

class Item {
  constructor(batch, index) {
    const [stepTexts, score, complete, labels, searchable] = batch.rows[index];
    const [kind, verdict, title, sender, date, reason, group, cause] = labels;
    const { texts } = batch;
    this.batch = batch;
    this.index = index;
    this.stepTexts = stepTexts;
    this.searchable = searchable;
    this.score = score;
    this.complete = complete;
    this.kind = texts[kind];
    this.verdict = texts[verdict];
    this.rank = VERDICTS.indexOf(this.verdict);
    this.title = texts[title];
    this.sender = texts[sender];
    this.date = texts[date];
    this.reason = texts[reason];
    this.group = texts[group];
    this.cause = texts[cause];
  }

  get flagged() {
    return this.rank < VERDICTS.indexOf("unknown");
  }

  get steps() {
    return this.texts(this.stepTexts);
  }

  get address() {
    return (this.joined ??= this.steps.join("!"));
  }

  get name() {
    return this.title || (this.kind === "message" ? "(no subject)" : this.fileName);
  }

  get fileName() {
    return this.steps.at(-1).split(/[\\/]/).findLast(Boolean) ?? this.address;
  }

  get groupKind() {
    return this.kind === "message" ? "campaign" : "signer";
  }

  texts(indices) {
    return indices.map((index) => this.batch.texts[index]);
  }

  /** The parts that only an open item needs. */
  account() {
    this.batch.accounts ??= JSON.parse(this.batch.accountData.textContent);
    const { texts, accounts } = this.batch;
    const [sentence, findings, models, unread, facts] = accounts[this.index];
    const fact = ([label, values]) => ({ label: texts[label], values: this.texts(values) });
    return {
      sentence: texts[sentence],
      findings: findings.map(([title, id, weight, suggests, attack, evidence]) => ({
        title: texts[title],
        id: texts[id],
        weight: texts[weight],
        suggests: texts[suggests],
        attack: this.texts(attack),
        evidence: this.texts(evidence),
      })),
      models: models.map(([name, standing, [score, suspicious, malicious], reasons]) => ({
        name: texts[name],
        standing: texts[standing],
        score,
        suspicious,
        malicious,
        reasons: this.texts(reasons),
      })),
      unread: unread.map(fact),
      facts: facts.map(fact),
    };
  }
}

function loadItems() {
  return [...document.querySelectorAll("script.batch")].flatMap((script) => {
    const batch = { ...JSON.parse(script.textContent), accountData: script.nextElementSibling };
    return batch.rows.map((_, index) => new Item(batch, index));
  });
}

const KINDS_SHOWN = {
  all: () => true,
  flagged: (item) => item.flagged,
  incomplete: (item) => !item.complete,
  apps: (item) => item.kind === "apk" || item.kind === "dex",
  messages: (item) => item.kind === "message",
};

const ORDERS = {
  risk: (a, b) => a.rank - b.rank || b.score - a.score,
  score: (a, b) => b.score - a.score,
  date: (a, b) => timeOf(b) - timeOf(a),
  title: (a, b) => (sortName(a) < sortName(b) ? -1 : Number(sortName(a) > sortName(b))),
  scan: () => 0,
};

const timeOf = (item) => (item.time ??= Date.parse(item.date) || 0);
const sortName = (item) => (item.sortName ??= item.name.toLowerCase());

/** A link is found whether it is typed as it was sent or as it is shown. */
function searchPattern(word) {
  const plain = word.replace(/\[(\.|:\/\/)\]/g, "$1");
  const source = plain
    .replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")
    .replace(/\\\.|:\/\//g, "\\[?$&\\]?")
    .replace(/h(tt|xx)p/gi, "h(?:tt|xx)p");
  return new RegExp(source, "i");
}

/** Keeps the items that mention every word of the query. It is quickest in scan order. */
function search(items, query) {
  let found = items;
  for (const word of query.split(/\s+/).filter(Boolean)) {
    const pattern = searchPattern(word);
    const spansSteps = word.includes("!");
    const testers = new Map();
    found = found.filter((item) => {
      if (!testers.has(item.batch)) testers.set(item.batch, tester(item.batch.texts, pattern));
      const hit = testers.get(item.batch);
      return item.searchable.some(hit) || (spansSteps ? pattern.test(item.address) : item.stepTexts.some(hit));
    });
  }
  return found;
}

/** Tests each of a batch's texts at most once. */
function tester(texts, pattern) {
  const [hit, miss] = [1, 2];
  const known = new Uint8Array(texts.length);
  return (index) => (known[index] ||= pattern.test(texts[index]) ? hit : miss) === hit;
}

class Group {
  constructor(first) {
    this.key = first.group;
    this.members = [first];
  }
}

/** Gathers items of one campaign or signer where the first of them stands. */
function groupRows(items, openKeys) {
  const groups = new Map();
  const heads = [];
  for (const item of items) {
    const known = groups.get(item.group);
    if (known) {
      known.members.push(item);
    } else {
      heads.push(new Group(item));
      if (item.group) groups.set(item.group, heads.at(-1));
    }
  }
  return heads.flatMap((group) => {
    for (const item of group.members) item.listedInGroup = group.members.length > 1;
    if (group.members.length === 1) return group.members;
    return openKeys.has(group.key) ? [group].concat(group.members) : group;
  });
}

