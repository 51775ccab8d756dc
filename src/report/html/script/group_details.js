// The summary of a campaign, or of the apps that claim one signer.

const SENDERS_LISTED = 10;

function campaignFacts(campaign) {
  const ofEach = (read) => abridged(distinct(campaign.chronology.map(read).filter(Boolean)), SENDERS_LISTED);
  return [
    { label: "First message", values: [minuteOf(campaign.firstTime)] },
    { label: "Last message", values: [minuteOf(campaign.lastTime)] },
    { label: "Subjects", values: ofEach((item) => item.title) },
    { label: "Senders", values: ofEach((item) => item.sender) },
    { label: "Campaign", values: [campaign.key] },
  ];
}

function groupDetails(group) {
  const { worst, chronology, isCampaign } = group;
  const listAll = () => goToList({ search: group.key, order: isCampaign ? "oldest" : "risk" });
  const members = [...itemLinks(chronology), button("button.plain", listAll, "List them all →")];
  return element(
    `article.details.${worst.verdict}`,
    element("p.verdict", badge(worst.verdict), element("span.muted", "at worst")),
    element("h2", group.description),
    element("p.sentence", verdictCounts(group.members)),
    section("Answered by the mailbox's owner", itemLinks(chronology.filter((item) => item.isAnswered))),
    section("Facts", factBlocks(isCampaign ? campaignFacts(group) : [{ label: "Claimed signer", values: [group.key] }])),
    section(isCampaign ? "Messages, oldest first" : "Apps", members),
    section("Who got it", factBlocks([{ label: "Recipients", values: group.recipients }])),
  );
}

