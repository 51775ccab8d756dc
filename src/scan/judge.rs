//! Gathers what rules, lists and models say about an item, and writes its record.

use std::io;
use std::ops::ControlFlow;
use std::sync::OnceLock;

use super::descent::{Descent, Reach};
use super::item::{Item, ItemFacts};
use super::{Options, Settings, guarded};
use crate::apk::ApkFacts;
use crate::context::{Context, InMailbox};
use crate::model::Models;
use crate::record::{Record, Unread, Verdict};
use crate::rules::{AllowList, IndicatorSearch, Indicators, RuleError, RuleSet, Target};
use crate::verdict::{self, Allowance, Case};

pub(super) struct Judge {
    models: Models,
    indicators: Indicators,
    allowed: AllowList,
    /// Compiled on first use, so that a scan of one kind of item does not pay for the other.
    apk_rules: OnceLock<RuleSet>,
    mail_rules: OnceLock<RuleSet>,
}

impl Judge {
    pub fn new(settings: Settings) -> Result<Self, RuleError> {
        let Settings { models, rules, indicators, allowed, .. } = settings;
        let (mut apk_rules, mut mail_rules) = (OnceLock::new(), OnceLock::new());
        if !rules.is_empty() {
            apk_rules = RuleSet::new::<ApkFacts>(Target::Apk, &rules)?.into();
            mail_rules = RuleSet::new::<InMailbox>(Target::Mail, &rules)?.into();
        }
        Ok(Self { models, indicators, allowed, apk_rules, mail_rules })
    }

    /// The item's record, then those of everything that it carries.
    pub fn records(&self, item: Item, context: &Context, options: &Options) -> Vec<Record> {
        let descent = item.descent(options, Reach::Everything);
        self.records_within(item, context, &descent)
    }

    fn records_within(&self, mut item: Item, context: &Context, descent: &Descent) -> Vec<Record> {
        let examined = guarded(|| self.examine(&item, context).map_err(|error| error.to_string()));
        let (mut case, notes) = examined.flatten().unwrap_or_else(|why| {
            item.give_up(why);
            Default::default()
        });

        let mut records = Vec::new();
        let mut unread = Vec::new();
        if !case.is_allowed_whole() {
            let flow = item.carried(descent, &mut |found| {
                if let Some(child) = Item::read(found) {
                    let below = self.records_within(child, &Context::default(), descent);
                    let name = &below[0].path[item.place.address.len() + 1..];
                    unread
                        .extend(below[0].unread.first().map(|first| Unread::new(name, &first.why)));
                    case.carry(name, &below[0]);
                    records.extend(below);
                }
                ControlFlow::Continue(())
            });
            if flow.is_break() {
                unread.push(Unread::new("attachments", "the scan was stopped"));
            }
        }
        item.unread.append(&mut unread);
        records.insert(0, record(item, case, notes));
        records
    }

    /// The case against an item, and what its mailbox says about it.
    fn examine(&self, item: &Item, context: &Context) -> io::Result<(Case, Vec<String>)> {
        const TESTED: &str = "the tests compile the built-in rules";
        let mut case = Case::default();
        let mut notes = Vec::new();
        match &item.facts {
            ItemFacts::App(app) => {
                let compile = || RuleSet::new::<ApkFacts>(Target::Apk, &[]).expect(TESTED);
                case.target = Some(Target::Apk);
                case.findings = self.apk_rules.get_or_init(compile).findings(app.as_ref());
                case.models = self.models.score_apk(app);
            }
            ItemFacts::Message(message) => {
                let compile = || RuleSet::new::<InMailbox>(Target::Mail, &[]).expect(TESTED);
                let in_mailbox = InMailbox::new(message, context);
                case.target = Some(Target::Mail);
                case.findings = self.mail_rules.get_or_init(compile).findings(&in_mailbox);
                case.models = self.models.score_mail(message);
                notes = in_mailbox.notes();
            }
            ItemFacts::Unreadable => {}
        }
        if let Some(mut search) = self.indicators.search() {
            let network = look_up(&mut search, item)?;
            case.indicators = search.findings(network).collect();
        }
        case.allowance = self.allowance(item)?;
        Ok((case, notes))
    }

    fn allowance(&self, item: &Item) -> io::Result<Option<Allowance>> {
        if self.allowed.is_empty() {
            return Ok(None);
        }
        if let Some(sha256) = item.sha256.as_ref().filter(|&hash| self.allowed.contains(hash)) {
            let splits = item.files[1..].iter().map(|split| split.sha256());
            if splits
                .collect::<io::Result<Vec<_>>>()?
                .iter()
                .all(|hash| self.allowed.contains(hash))
            {
                return Ok(Some(Allowance::File(sha256.clone())));
            }
        }
        let ItemFacts::App(app) = &item.facts else { return Ok(None) };
        let listed =
            |signers: Vec<String>| signers.into_iter().find(|one| self.allowed.contains(one));
        // Verifying reads the whole app again, so it waits until a claimed signer is listed.
        let verified = listed(app.summary().signers).and_then(|_| listed(app.verified_signers()));
        Ok(verified.map(Allowance::Signer))
    }
}

/// Looks up everything in an item that an indicator can name. Returns the verdict that a listed
/// domain, link or sender points to.
fn look_up(search: &mut IndicatorSearch, item: &Item) -> io::Result<Verdict> {
    item.files.iter().try_for_each(|file| search.file("file", file))?;
    match &item.facts {
        ItemFacts::App(app) => {
            let app = app.as_ref();
            // The APKs in a bundle are not the file that was hashed above.
            let mut members =
                app.files().filter(|apk| item.files.iter().all(|file| file.len() != apk.len()));
            members.try_for_each(|apk| search.file("file", apk))?;
            each_value(app, "package", |name| search.package(&String::from_utf8_lossy(name)));
            for fact in ["signer", "signer_sha1"] {
                each_value(app, fact, |hash| search.certificate(&String::from_utf8_lossy(hash)));
            }
            each_value(app, "string", |text| search.hosts_in("string", text));
            Ok(Verdict::Malware)
        }
        ItemFacts::Message(message) => {
            for attachment in &message.attachments {
                search.file("attachment", &attachment.content.clone().into())?;
            }
            let senders = [&message.from, &message.reply_to].into_iter().flatten();
            senders
                .filter_map(|one| one.address.as_ref())
                .for_each(|address| search.sender(address));
            let files = message.attachments.iter().flat_map(|attachment| &attachment.files);
            for link in message.links.iter().chain(files.flat_map(|file| &file.links)) {
                search.hosts_in("link", link.url.as_bytes());
            }
            Ok(Verdict::Phishing)
        }
        ItemFacts::Unreadable => Ok(Verdict::Malware),
    }
}

fn each_value(app: &ApkFacts, name: &str, mut visit: impl FnMut(&[u8])) {
    use crate::rules::Facts;
    let fact = ApkFacts::FACTS.iter().find(|fact| fact.name == name).expect("apps have this fact");
    app.values(fact.key, &mut visit);
}

fn record(item: Item, case: Case, context: Vec<String>) -> Record {
    let complete = item.unread.is_empty();
    let ruling = verdict::decide(case, complete);
    let (mut apk, mut message) = (None, None);
    match &item.facts {
        ItemFacts::App(app) => apk = Some(app.summary()),
        ItemFacts::Message(facts) => {
            message.insert(facts.summary(ruling.verdict.is_flagged())).context = context;
        }
        ItemFacts::Unreadable => {}
    }
    Record {
        path: item.place.address,
        parent: item.place.parent,
        depth: item.place.steps,
        kind: item.kind.to_owned(),
        sha256: item.sha256,
        verdict: ruling.verdict,
        score: ruling.score,
        complete,
        findings: ruling.findings,
        models: ruling.models,
        unread: item.unread,
        origin: item.place.origin,
        apk,
        message,
    }
}
