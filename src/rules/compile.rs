//! Turns written conditions into [`Condition`]s, and places each mistake in its file.

use std::cell::Cell;
use std::ops::Range;

use foldhash::HashMap;
use toml::Spanned;

use super::condition::{Condition, LazyRegex, Test, ValueTest};
use super::error::{Mistake, RuleError};
use super::phrases::{Phrase, Phrases};
use super::prefilter::required_texts;
use super::syntax::{ConditionSyntax, RuleFile, RuleSyntax, Values};
use crate::limits::EXPANDED_VALUES;

/// Lists may name other lists; deeper than this they can only be going in a circle.
const LIST_DEPTH: usize = 8;

type Written = Spanned<ConditionSyntax>;

/// A fact, how many of its values must pass, and the test as it was written in a built-in file or
/// in a user's.
type Question = (usize, usize, Option<(Operator, Vec<String>, bool)>);

/// A fact's name, and its values if it is enumerated.
type KnownFact = (&'static str, &'static [&'static str]);

pub(super) struct Compiler<'a> {
    facts: &'a [KnownFact],
    rules: &'a HashMap<&'a str, usize>,
    /// Keyed by whether the list is built in, so that a user's list cannot change a built-in rule.
    lists: HashMap<(bool, &'a str), &'a Values>,
    /// Whether to compile built-in patterns now too, and to look for impossible values.
    thorough: bool,
    expanded_bytes: Cell<u64>,
    pub phrases: Vec<Phrases>,
    /// Numbers the distinct conditions on facts.
    pub questions: HashMap<Question, usize>,
    /// A stored rule may test for such a value, so it fails a check and never a scan.
    pub impossible_values: Vec<RuleError>,
}

impl<'a> Compiler<'a> {
    pub fn new(
        facts: &'a [KnownFact],
        rules: &'a HashMap<&'a str, usize>,
        files: &[&'a RuleFile],
        thorough: bool,
    ) -> Result<Self, RuleError> {
        let mut lists = HashMap::default();
        for file in files {
            for (name, values) in &file.document.lists {
                if lists.insert((file.built_in, name.as_str()), values.get_ref()).is_some() {
                    return Err(file.error(values.span(), Mistake::Duplicate(name.clone())));
                }
            }
        }
        let phrases = facts.iter().map(|_| Phrases::default()).collect();
        Ok(Self {
            facts,
            rules,
            lists,
            thorough,
            expanded_bytes: Cell::new(0),
            phrases,
            questions: HashMap::default(),
            impossible_values: Vec::new(),
        })
    }

    pub fn rule(&mut self, file: &RuleFile, rule: &RuleSyntax) -> Result<Condition, RuleError> {
        let RuleSyntax { all, any, not, of, at_least, .. } = rule;
        self.logic(file, rule.id.span(), [all, any, of], not.as_deref(), *at_least)
    }

    pub fn fact(&self, name: &str) -> Result<usize, Mistake> {
        let position = self.facts.iter().position(|&(fact, _)| fact == name);
        position.ok_or_else(|| Mistake::UnknownFact(name.to_owned()))
    }

    /// The values with each `$list` replaced by its members.
    pub fn expand(&self, file: &RuleFile, values: &Values) -> Result<Vec<String>, Mistake> {
        let mut expanded = Vec::new();
        self.expand_into(file.built_in, values, 0, &mut expanded)?;
        Ok(expanded)
    }

    fn expand_into(
        &self,
        built_in: bool,
        values: &Values,
        depth: usize,
        expanded: &mut Vec<String>,
    ) -> Result<(), Mistake> {
        for value in &values.0 {
            self.expanded_bytes.update(|bytes| bytes + (size_of::<String>() + value.len()) as u64);
            EXPANDED_VALUES.check(self.expanded_bytes.get())?;
            let Some(name) = list_name(value) else {
                expanded.push(value.clone());
                continue;
            };
            if depth == LIST_DEPTH {
                return Err(Mistake::Cycle(value.clone()));
            }
            let (scope, list) = [built_in, true]
                .into_iter()
                .find_map(|scope| Some((scope, self.lists.get(&(scope, name))?)))
                .ok_or_else(|| Mistake::UnknownList(name.to_owned()))?;
            self.expand_into(scope, list, depth + 1, expanded)?;
        }
        Ok(())
    }

    fn condition(&mut self, file: &RuleFile, written: &Written) -> Result<Condition, RuleError> {
        let syntax = written.get_ref();
        let ConditionSyntax { fact, rule, all, any, not, of, at_least, .. } = syntax;
        let is_logic = all.is_some() || any.is_some() || not.is_some() || of.is_some();
        let leaf = match (fact, rule, is_logic) {
            (Some(fact), None, false) => self.fact_condition(file, fact, written),
            _ if tests(syntax).next().is_some() => Err(Mistake::TestShape),
            (None, Some(_), false) if at_least.is_some() => Err(Mistake::Count),
            (None, Some(id), false) => match self.rules.get(id.as_str()) {
                Some(&rule) => Ok(Condition::Rule(rule)),
                None => Err(Mistake::UnknownRule(id.clone())),
            },
            (None, None, true) => {
                return self.logic(file, written.span(), [all, any, of], not.as_deref(), *at_least);
            }
            _ => Err(Mistake::ConditionShape),
        };
        leaf.map_err(|mistake| file.error(written.span(), mistake))
    }

    fn logic(
        &mut self,
        file: &RuleFile,
        span: Range<usize>,
        groups: [&Option<Vec<Written>>; 3],
        not: Option<&Written>,
        at_least: Option<usize>,
    ) -> Result<Condition, RuleError> {
        let (needed, parts) = match (groups, not, at_least) {
            ([Some(all), None, None], None, None) => (all.len(), all),
            ([None, Some(any), None], None, None) => (1, any),
            ([None, None, Some(of)], None, Some(needed)) if (1..=of.len()).contains(&needed) => {
                (needed, of)
            }
            ([None, None, None], Some(inner), None) => {
                return Ok(Condition::Not(Box::new(self.condition(file, inner)?)));
            }
            ([None, None, Some(_)], None, _) | (_, _, Some(_)) => {
                return Err(file.error(span, Mistake::Count));
            }
            _ => return Err(file.error(span, Mistake::ConditionShape)),
        };
        if parts.is_empty() {
            return Err(file.error(span, Mistake::EmptyValue));
        }
        let of = parts.iter().map(|part| self.condition(file, part)).collect::<Result<_, _>>()?;
        Ok(Condition::Several { needed, of })
    }

    fn fact_condition(
        &mut self,
        file: &RuleFile,
        name: &str,
        condition: &Written,
    ) -> Result<Condition, Mistake> {
        let syntax = condition.get_ref();
        let fact = self.fact(name)?;
        let needed = syntax.at_least.unwrap_or(1);
        if needed == 0 {
            return Err(Mistake::Count);
        }
        let mut tests = tests(syntax);
        let written = tests.next();
        let test = match (written, tests.next()) {
            (None, _) => Test::Value(ValueTest::Present),
            (Some((operator, values)), None) => self.test(file, fact, operator, values)?,
            _ => return Err(Mistake::TestShape),
        };
        if let Some((operator, values)) = written.filter(|_| self.thorough) {
            let (fact, possible) = self.facts[fact];
            for value in self.expand(file, values)? {
                if !possible.is_empty() && !operator.accepts_any(&value, possible) {
                    let mistake = Mistake::ImpossibleValue { fact, value, possible };
                    self.impossible_values.push(file.error(condition.span(), mistake));
                }
            }
        }
        let written = written.map(|(operator, values)| (operator, values.0.clone(), file.built_in));
        let count = self.questions.len();
        let question = *self.questions.entry((fact, needed, written)).or_insert(count);
        Ok(Condition::Fact { fact, test, needed, question })
    }

    fn test(
        &mut self,
        file: &RuleFile,
        fact: usize,
        operator: Operator,
        values: &Values,
    ) -> Result<Test, Mistake> {
        let values = self.expand(file, values)?;
        if values.is_empty() || (operator != Operator::Is && values.iter().any(String::is_empty)) {
            return Err(Mistake::EmptyValue);
        }
        Ok(match operator {
            Operator::Is => Test::Value(ValueTest::is(values)),
            Operator::Starts => Test::Value(ValueTest::Starts(values)),
            Operator::Ends => Test::Value(ValueTest::Ends(values)),
            Operator::Contains | Operator::Words => {
                Test::Phrases(self.add_phrases(fact, values, operator == Operator::Words))
            }
            Operator::Regex => {
                let regex = LazyRegex::any_of(&values);
                // Even parsing the built-in patterns would slow the scan of one small file.
                let required = (!file.built_in).then(|| required_texts(regex.pattern())).flatten();
                if required.is_none() && (self.thorough || !file.built_in) {
                    regex.get().map_err(|error| Mistake::Regex(error.clone()))?;
                }
                let required = self.add_phrases(fact, required.unwrap_or_default(), false);
                Test::Regex { regex, required }
            }
        })
    }

    /// Returns the sorted ids of the phrases.
    fn add_phrases(&mut self, fact: usize, texts: Vec<String>, whole_words: bool) -> Vec<usize> {
        let add = |text| self.phrases[fact].add(Phrase { text, whole_words });
        let mut ids: Vec<_> = texts.into_iter().map(add).collect();
        ids.sort_unstable();
        ids
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Operator {
    Is,
    Contains,
    Words,
    Starts,
    Ends,
    Regex,
}

impl Operator {
    /// Whether a test for `wanted` passes any of the values.
    fn accepts_any(self, wanted: &str, values: &[&str]) -> bool {
        let mut values = values.iter();
        match self {
            Self::Is => values.any(|&value| value == wanted),
            Self::Starts => values.any(|value| value.starts_with(wanted)),
            Self::Ends => values.any(|value| value.ends_with(wanted)),
            Self::Contains | Self::Words => {
                let (mut phrases, mut is_found) = (Phrases::default(), false);
                phrases.add(Phrase { text: wanted.to_owned(), whole_words: self == Self::Words });
                values.for_each(|value| phrases.search(value.as_bytes(), |_, _| is_found = true));
                is_found
            }
            Self::Regex => regex::Regex::new(wanted)
                .is_ok_and(|regex| values.any(|value| regex.is_match(value))),
        }
    }
}

fn tests(syntax: &ConditionSyntax) -> impl Iterator<Item = (Operator, &Values)> {
    [
        (Operator::Is, &syntax.is),
        (Operator::Contains, &syntax.contains),
        (Operator::Words, &syntax.words),
        (Operator::Starts, &syntax.starts),
        (Operator::Ends, &syntax.ends),
        (Operator::Regex, &syntax.regex),
    ]
    .into_iter()
    .filter_map(|(operator, values)| Some((operator, values.as_ref()?)))
}

/// `$banks` names a list; `$100` and `$` are plain text.
fn list_name(value: &str) -> Option<&str> {
    let name = value.strip_prefix('$')?;
    let is_name = name.starts_with(|c: char| c.is_ascii_lowercase())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
    is_name.then_some(name)
}
