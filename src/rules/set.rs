//! The built-in and the user's rules for one kind of item.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use toml::Spanned;

use super::compile::Compiler;
use super::error::{Mistake, RuleError};
use super::matcher::{Compiled, Matcher, Subject};
use super::rule::Rule;
use super::syntax::{RuleFile, RuleSyntax, Target, Values};
use crate::evidence::Facts;
use crate::limits::RULE_CHAIN;
use crate::record::Finding;

/// The rules for one kind of item, ready to match.
#[derive(Debug)]
pub struct RuleSet(Compiled);

impl RuleSet {
    /// The built-in rules for `F`, joined by those of `user` that have the same target.
    /// A user's rule replaces a built-in one with the same id.
    pub fn new<F: Facts>(target: Target, user: &[RuleFile]) -> Result<Self, RuleError> {
        Self::build::<F>(target, user, false).map(|(set, _)| set)
    }

    /// Like [`RuleSet::new`], and returns what does not stop a scan: each rule that misses its
    /// example, matches its near miss, or tests for a value that its fact can never have.
    pub fn checked<F: Facts>(
        target: Target,
        user: &[RuleFile],
    ) -> Result<(Self, Vec<RuleError>), RuleError> {
        Self::build::<F>(target, user, true)
    }

    /// The rules, in the order of their files.
    pub fn rules(&self) -> &[Rule] {
        &self.0.rules
    }

    /// The rules that match an item, strongest first. `F` is the type that the set was made for.
    pub fn findings<F: Facts>(&self, item: &F) -> Vec<Finding> {
        Matcher::new(&self.0, item).findings()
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

        let facts: Vec<_> = F::FACTS.iter().map(|fact| (fact.name, fact.values)).collect();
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
        let Compiler { questions, phrases, impossible_values: mut failures, .. } = compiler;
        let facts = facts.iter().map(|&(name, _)| name).collect();
        let set = Compiled { facts, rules, phrases, questions: questions.len() };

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
        Ok((Self(set), failures))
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
