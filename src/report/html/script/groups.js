// Campaigns, and apps that claim one signer. A group always holds all its members, whatever the filters.

class Group {
  #chronology;

  constructor(key, members) {
    this.key = key;
    this.members = members;
    this.isCampaign = members[0].isMessage;
    this.worst = members.reduce((a, b) => (worstFirst(a, b) <= 0 ? a : b));
  }

  get size() {
    return this.members.length;
  }

  /** The members, oldest first. */
  get chronology() {
    return (this.#chronology ??= this.members.toSorted(oldestFirst));
  }

  get firstTime() {
    return this.chronology[0].time;
  }

  get lastTime() {
    return this.chronology.findLast((item) => item.time !== null)?.time ?? null;
  }

  get recipients() {
    return distinct(this.chronology.flatMap((item) => item.recipients));
  }

  get description() {
    return this.isCampaign ? `Campaign of ${counted(this.size, "message")}` : `${counted(this.size, "app")} that claim one signer`;
  }
}

/** By their keys. */
const groups = new Map();
for (const [key, members] of Map.groupBy(items, (item) => item.groupKey)) {
  if (!key || members.length === 1) continue;
  const group = new Group(key, members);
  groups.set(key, group);
  for (const item of members) item.group = group;
}

/** A group in the list, with those of its members that pass the filters. */
class GroupRow {
  matching = [];

  constructor(group, isOpen) {
    this.group = group;
    this.isOpen = isOpen;
  }
}

/** Gathers the items of each group where the first of them stands. */
function withGroupRows(listed, openGroups) {
  const groupRows = new Map();
  const heads = [];
  for (const item of listed) {
    const { group } = item;
    if (!group) {
      heads.push(item);
      continue;
    }
    if (!groupRows.has(group)) {
      heads.push(new GroupRow(group, openGroups.has(group)));
      groupRows.set(group, heads.at(-1));
    }
    groupRows.get(group).matching.push(item);
  }
  return heads.flatMap((head) => (head.isOpen ? [head].concat(head.matching) : head));
}

