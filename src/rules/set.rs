//! The built-in and the user's rules for one kind of item.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use serde::Serialize;
use toml::Spanned;

use super::compile::Compiler;
use super::condition::Condition;
use super::error::{Mistake, RuleError};
use super::matcher::{Matcher, Subject};
use super::phrases::Phrases;
use super::syntax::{RuleFile, RuleSyntax, Target, Values};
use crate::evidence::Facts;
use crate::limits::RULE_CHAIN;
use crate::record::{Finding, Strength, Verdict};

/// One rule.
#[derive(Debug, Serialize)]
pub struct Rule {
    /// The stable id.
    pub id: String,
    /// The kind of item that it is about.
    pub target: Target,
    /// What a match means, in a few words.
    pub title: String,
    /// How much a match weighs.
    pub strength: Strength,
    /// The verdict that a match points to.
    pub suggests: Verdict,
    /// MITRE ATT&CK technique ids.
    pub attack: Vec<String>,
    #[serde(skip)]
    pub(super) condition: Condition,
}

/// The rules for one kind of item, ready to match.
#[derive(Debug)]
pub struct RuleSet {
    pub(super) facts: Vec<&'static str>,
    pub(super) rules: Vec<Rule>,
    /// One for each fact.
    pub(super) phrases: Vec<Phrases>,
    /// How many distinct conditions on facts the rules hold.
    pub(super) questions: usize,
}

impl RuleSet {
    /// The built-in rules for `F`, joined by those of `user` that have the same target.
    /// A user's rule replaces a built-in one with the same id.
    pub fn new<F: Facts>(target: Target, user: &[RuleFile]) -> Result<Self, RuleError> {
        Self::build::<F>(target, user, false).map(|(set, _)| set)
    }

    /// Like [`RuleSet::new`], and returns each rule that misses its example or matches its near miss.
    pub fn checked<F: Facts>(
        target: Target,
        user: &[RuleFile],
    ) -> Result<(Self, Vec<RuleError>), RuleError> {
        Self::build::<F>(target, user, true)
    }

    /// The rules, in the order of their files.
    pub fn rules(&self) -> &[Rule] {
        &self.rules
    }

    /// The rules that match an item, strongest first. `F` is the type that the set was made for.
    pub fn findings<F: Facts>(&self, item: &F) -> Vec<Finding> {
        Matcher::new(self, item).findings()
    }

    fn build<F: Facts>(
        target: Target,
        user: &[RuleFile],
        check: bool,
    ) -> Result<(Self, Vec<RuleError>), RuleError> {
        let built_in = RuleFile::built_in(target)?;
        let files: Vec<_> =
            built_in.iter().chain(user).filter(|file| file.document.target == target).collect();
        let written = in_force(&files);
        let mut ids = HashMap::default();
        for (position, (file, rule)) in written.iter().enumerate() {
            if ids.insert(rule.id.get_ref().as_str(), position).is_some() {
                return Err(file.error(rule.id.span(), Mistake::Duplicate(rule.id.to_string())));
            }
        }

        let facts: Vec<_> = F::FACTS.iter().map(|fact| fact.name).collect();
        let mut compiler = Compiler::new(&facts, &ids, &files, check)?;
        let mut rules = Vec::new();
        let mut examples = Vec::new();
        for &(file, rule) in &written {
            rules.push(Rule::new(file, rule, compiler.rule(file, rule)?)?);
            if check {
                let example = |facts| Example::new(&compiler, file, facts);
                examples.push((example(&rule.example)?, example(&rule.near_miss)?));
            }
        }
        let mut heights = vec![Height::Unknown; rules.len()];
        for position in 0..rules.len() {
            height(&rules, position, 1, &mut heights).map_err(|(position, mistake)| {
                let (file, rule) = written[position];
                file.error(rule.id.span(), mistake)
            })?;
        }
        let set =
            Self { questions: compiler.questions.len(), phrases: compiler.phrases, facts, rules };

        let mut failures = Vec::new();
        for (position, (example, near_miss)) in examples.iter().enumerate() {
            let (file, rule) = written[position];
            let id = || rule.id.to_string();
            if !Matcher::new(&set, example).matches(position) {
                failures.push(file.error(rule.example.span(), Mistake::ExampleMissed(id())));
            }
            if Matcher::new(&set, near_miss).matches(position) {
                failures.push(file.error(rule.near_miss.span(), Mistake::NearMissMatched(id())));
            }
        }
        Ok((set, failures))
    }
}

impl Rule {
    fn new(file: &RuleFile, rule: &RuleSyntax, condition: Condition) -> Result<Self, RuleError> {
        let target = file.document.target;
        if let Some(id) = rule.attack.iter().find(|id| !is_attack_id(id.get_ref())) {
            return Err(file.error(id.span(), Mistake::AttackId(id.to_string())));
        }
        let suggests = match (&rule.suggests, target) {
            (None, Target::Apk) => Verdict::Malware,
            (None, Target::Mail) => Verdict::Phishing,
            (Some(written), _) => match (*written.get_ref(), target) {
                (verdict @ (Verdict::Benign | Verdict::Malware), _)
                | (verdict @ (Verdict::Spam | Verdict::Phishing), Target::Mail) => verdict,
                _ => return Err(file.error(written.span(), Mistake::Suggestion)),
            },
        };
        Ok(Self {
            id: rule.id.to_string(),
            target,
            title: rule.title.clone(),
            strength: rule.strength,
            suggests,
            attack: rule.attack.iter().map(ToString::to_string).collect(),
            condition,
        })
    }
}

/// Every rule but the built-in ones that the user has replaced.
fn in_force<'a>(files: &[&'a RuleFile]) -> Vec<(&'a RuleFile, &'a RuleSyntax)> {
    let all =
        files.iter().flat_map(|&file| file.document.rules.iter().map(move |rule| (file, rule)));
    let users: HashSet<_> =
        all.clone().filter(|(file, _)| !file.built_in).map(|(_, rule)| rule.id.get_ref()).collect();
    all.filter(|(file, rule)| !(file.built_in && users.contains(rule.id.get_ref()))).collect()
}

#[derive(Clone, Copy)]
enum Height {
    Unknown,
    BeingMeasured,
    Known(u64),
}

/// The longest chain of rules from this one down, or else a rule that is in a circle or too deep.
fn height(
    rules: &[Rule],
    rule: usize,
    depth: u64,
    heights: &mut [Height],
) -> Result<u64, (usize, Mistake)> {
    match heights[rule] {
        Height::Known(height) => return Ok(height),
        Height::BeingMeasured => return Err((rule, Mistake::Cycle(rules[rule].id.clone()))),
        Height::Unknown => heights[rule] = Height::BeingMeasured,
    }
    let check = |length| RULE_CHAIN.check(length).map_err(|error| (rule, error.into()));
    check(depth)?;
    let (mut named, mut own) = (Vec::new(), 1);
    rules[rule].condition.each_rule(&mut |part| named.push(part));
    for part in named {
        own = own.max(1 + height(rules, part, depth + 1, heights)?);
    }
    heights[rule] = Height::Known(own);
    check(own).map(|()| own)
}

fn is_attack_id(id: &str) -> bool {
    let shape: String = id.chars().map(|c| if c.is_ascii_digit() { '0' } else { c }).collect();
    shape == "T0000" || shape == "T0000.000"
}

/// The facts that a rule gives as its example or near miss.
struct Example(HashMap<usize, Vec<String>>);

impl Example {
    fn new(
        compiler: &Compiler<'_>,
        file: &RuleFile,
        written: &Spanned<BTreeMap<String, Values>>,
    ) -> Result<Self, RuleError> {
        let facts = written.get_ref().iter();
        let facts =
            facts.map(|(name, values)| Ok((compiler.fact(name)?, compiler.expand(file, values)?)));
        facts
            .collect::<Result<_, _>>()
            .map(Self)
            .map_err(|mistake| file.error(written.span(), mistake))
    }
}

impl Subject for Example {
    fn values(&self, fact: usize, visit: &mut dyn FnMut(&[u8])) {
        self.0.get(&fact).into_iter().flatten().for_each(|value| visit(value.as_bytes()));
    }
}
