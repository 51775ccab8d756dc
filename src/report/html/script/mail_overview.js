// The cards that answer a mail investigation: who answered, and who else got it.

const RECIPIENTS_IN_CELL = 3;

const recipientLines = (recipients) => abridged(recipients, RECIPIENTS_IN_CELL).map((line) => element("div", line));

function answeredRow(item) {
  const reply = item.replies.map(itemAt).filter(Boolean).sort(oldestFirst)[0];
  const first = reply ? button("button.link", () => goToItem(reply), timeNode(reply.time)) : element("code", item.replies[0]);
  return [
    badge(item.verdict),
    [itemButton(item), element("div.muted", item.sender)],
    recipientLines(item.recipients),
    timeNode(item.time),
    [first, item.replies.length > 1 && element("div.muted", `and ${grouped(item.replies.length - 1)} more`)],
  ];
}

function answeredCard() {
  const title = "Flagged messages that were answered";
  if (!items.some((item) => item.flagged && item.isMessage)) return null;
  const answered = items.filter(SHOWN.answered.accepts).sort((a, b) => a.rank - b.rank || oldestFirst(a, b));
  if (answered.length === 0) {
    const advice = "No reply to a flagged message was found. Replies show only if the scan holds the mailbox's sent mail.";
    return card("answered", title, null, element("p.muted", advice));
  }
  return card(
    "answered",
    cardHeading(title, answered),
    listButton({ show: "answered", order: "oldest" }),
    table(["Verdict", "Message", "Recipients", "Date", "Reply"], answered.slice(0, ROWS_IN_CARD).map(answeredRow)),
  );
}

function campaignRow(campaign) {
  const { worst, size } = campaign;
  const passed = campaign.members.filter((item) => !item.flagged).length;
  return [
    badge(worst.verdict),
    [button("button.link", () => goToGroup(campaign), worst.name), element("div.muted", worst.sender)],
    [element("b", grouped(size)), passed > 0 && element("div.passed", `${grouped(passed)} not flagged`)],
    recipientLines(campaign.recipients),
    timeNode(campaign.firstTime),
    timeNode(campaign.lastTime),
  ];
}

function campaignsCard() {
  const campaigns = [...groups.values()].filter((group) => group.isCampaign && group.worst.flagged);
  if (campaigns.length === 0) return null;
  const largest = campaigns.sort((a, b) => b.size - a.size).slice(0, ROWS_IN_CARD);
  return card(
    "campaigns",
    cardHeading("Campaigns with flagged mail, by size", campaigns),
    listButton({ show: "flagged", order: "size", grouped: "yes" }),
    table(["At worst", "Subject", "Messages", "Recipients", "First", "Last"], largest.map(campaignRow)),
  );
}

