//! The call graph: the methods that an app's components reach, and what those methods use.
//!
//! It follows calls and not data. [`builder`] says what counts as an edge.

mod builder;

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};

use super::bytecode::Use;
use super::{Code, class_name, descriptor};
use crate::apk::encoded::{Decoded, decode};
use crate::apk::mutf8;

/// A longer path is shown by its two ends.
const MOST_STEPS_SHOWN: usize = 8;
const MOST_STRING_CHARS_SHOWN: usize = 80;

/// Something that code can do, known by any one of these traces.
#[derive(Debug)]
pub(crate) struct Capability {
    /// Methods, as `Lclass;->method`.
    pub calls: &'static [&'static str],
    /// How the descriptors start of classes whose constants it reads, such as `CONTENT_URI`.
    pub constants_of: &'static [&'static str],
    /// Accepts a string that it loads, as written or decoded.
    pub string: Option<fn(&[u8]) -> bool>,
}

#[derive(Debug, Clone, Copy)]
enum NodeKind {
    Method {
        id: u16,
        code_offset: usize,
        is_virtual: bool,
    },
    /// An object of the class exists, so others may call it back.
    Instance,
    /// Any method of the class may run.
    Whole,
    /// The class is initialised.
    Statics,
}

#[derive(Debug)]
struct Node {
    kind: NodeKind,
    file: u16,
    /// The class's position in [`Classes`](super::classes::Classes).
    class: u32,
    /// Its part of [`CallGraph::callees`], once it is reached.
    callees: Option<Range<u32>>,
}

/// The code that can be reached from a set of classes.
#[derive(Debug, Default)]
pub(crate) struct CallGraph {
    nodes: Vec<Node>,
    callees: Vec<u32>,
    /// Each call, string and static field that a reached node uses.
    sites: Vec<(u32, Use)>,
    /// The node of each entry class, by descriptor.
    entries: HashMap<String, u32>,
    /// Every edge as callee and caller, sorted.
    callers: OnceLock<Vec<(u32, u32)>>,
    /// The encoded strings, by the position of the site that loads them.
    decoded: OnceLock<HashMap<usize, Decoded>>,
}

/// The shortest way from each node to one [`Capability`].
#[derive(Debug)]
pub(crate) struct Routes(Vec<Option<Route>>);

#[derive(Debug, Clone, Copy)]
struct Route {
    steps: u32,
    /// The next node, or at the end the position of the site.
    next: u32,
}

impl Capability {
    /// Whether the id tables leave it possible, which is far cheaper to tell than a graph is to build.
    pub fn may_be_in(&self, code: &Code) -> bool {
        self.string.is_some()
            || !self.constants_of.is_empty()
            || self.calls.iter().any(|call| !code.methods_for(call).is_empty())
    }
}

impl CallGraph {
    /// Starts from every method of these classes, named as in a manifest.
    pub fn new<'a>(code: &Code, entries: impl Iterator<Item = &'a str>) -> Self {
        builder::build(code, entries.map(descriptor).collect())
    }

    fn entry(&self, class: &str) -> Option<u32> {
        self.entries.get(&descriptor(class)).copied()
    }

    fn callees(&self, node: u32) -> &[u32] {
        let Range { start, end } = self.nodes[node as usize].callees.clone().unwrap_or_default();
        &self.callees[start as usize..end as usize]
    }

    fn callers(&self, node: u32) -> impl Iterator<Item = u32> {
        let edges = self.callers.get_or_init(|| {
            let edges = |caller| self.callees(caller).iter().map(move |&callee| (callee, caller));
            let mut edges = Vec::from_iter((0..self.nodes.len() as u32).flat_map(edges));
            edges.sort_unstable();
            edges
        });
        let from_first = edges[edges.partition_point(|&(callee, _)| callee < node)..].iter();
        from_first.take_while(move |&&(callee, _)| callee == node).map(|&(_, caller)| caller)
    }

    /// Passes on what these entry classes reach, each use with its file and the type that makes it.
    pub(super) fn uses_from<'a>(
        &self,
        code: &Code,
        classes: impl Iterator<Item = &'a str>,
        mut visit: impl FnMut(usize, Use, u32),
    ) {
        let mut is_reached = vec![false; self.nodes.len()];
        let mut stack = Vec::from_iter(classes.filter_map(|class| self.entry(class)));
        while let Some(node) = stack.pop() {
            if !std::mem::replace(&mut is_reached[node as usize], true) {
                stack.extend(self.callees(node));
            }
        }
        for &(node, used) in self.sites.iter().filter(|(node, _)| is_reached[*node as usize]) {
            let (file, class) = code.class_at(self.nodes[node as usize].class);
            visit(file, used, class.type_id);
        }
    }

    /// Searches backwards from the methods that have a capability, so that the cost does not
    /// depend on how many components are asked about.
    pub fn routes(&self, code: &Code, capability: &Capability) -> Routes {
        let calls = capability.calls.iter().flat_map(|call| code.methods_for(call).to_vec());
        let calls: HashSet<(u16, u16)> = calls.collect();
        let mut routes = vec![None; self.nodes.len()];
        let mut queue = VecDeque::new();
        for (position, &(node, used)) in self.sites.iter().enumerate() {
            let file = self.nodes[node as usize].file;
            let dex = &code.files[usize::from(file)];
            let is_trace = match used {
                Use::Call(id, _) => calls.contains(&(file, id)),
                Use::Static(field) => capability.constants_of.iter().any(|start| {
                    let owner = dex.field_owner(field).map(|owner| dex.descriptor(owner));
                    owner.is_some_and(|owner| owner.starts_with(start.as_bytes()))
                }),
                Use::String(index) => capability.string.is_some_and(|accepts| {
                    accepts(dex.name(index))
                        || self.decoded(code).get(&position).is_some_and(|it| accepts(&it.text))
                }),
                _ => false,
            };
            if is_trace && routes[node as usize].is_none() {
                routes[node as usize] = Some(Route { steps: 0, next: position as u32 });
                queue.push_back((node, 0));
            }
        }
        while let Some((node, steps)) = queue.pop_front() {
            for caller in self.callers(node) {
                if routes[caller as usize].is_none() {
                    routes[caller as usize] = Some(Route { steps: steps + 1, next: node });
                    queue.push_back((caller, steps + 1));
                }
            }
        }
        Routes(routes)
    }

    fn decoded(&self, code: &Code) -> &HashMap<usize, Decoded> {
        self.decoded.get_or_init(|| {
            let decoded = self.sites.iter().enumerate().filter_map(|(position, &(node, used))| {
                let Use::String(index) = used else { return None };
                let dex = &code.files[usize::from(self.nodes[node as usize].file)];
                Some((position, decode(dex.name(index))?))
            });
            decoded.collect()
        })
    }

    /// How many edges lie between an entry class and the capability, if it reaches it.
    pub fn steps(&self, routes: &Routes, class: &str) -> Option<u32> {
        Some(routes.0[self.entry(class)? as usize]?.steps)
    }

    /// The way from an entry class to the capability, such as `a.B.onReceive > a.C.run > URL.openConnection`.
    pub fn path(&self, code: &Code, routes: &Routes, class: &str) -> Option<String> {
        let (mut node, mut steps) = (self.entry(class)?, Vec::new());
        let site = loop {
            let route = routes.0[node as usize]?;
            if route.steps == 0 || matches!(self.nodes[node as usize].kind, NodeKind::Method { .. })
            {
                steps.push(node);
            }
            if route.steps == 0 {
                break route.next as usize;
            }
            node = route.next;
        };
        let name = |nodes: &[u32]| Vec::from_iter(nodes.iter().map(|&it| self.node_name(code, it)));
        let mut names = match steps.len().checked_sub(MOST_STEPS_SHOWN) {
            Some(hidden @ 1..) => {
                let (start, rest) = steps.split_at(MOST_STEPS_SHOWN / 2);
                [name(start), vec![format!("({hidden} more)")], name(&rest[hidden..])].concat()
            }
            _ => name(&steps),
        };
        names.push(self.site_name(code, site)?);
        Some(names.join(" > "))
    }

    fn node_name(&self, code: &Code, node: u32) -> String {
        let Node { kind, class, .. } = self.nodes[node as usize];
        let (file, class) = code.class_at(class);
        let (dex, mut name) = (&code.files[file], String::new());
        name += &class_name(dex.descriptor(class.type_id));
        if let NodeKind::Method { id, .. } = kind
            && let Some(method) = dex.method(id)
        {
            name = [&name, ".", &mutf8::decode(dex.name(method.name))].concat();
        }
        name
    }

    fn site_name(&self, code: &Code, site: usize) -> Option<String> {
        let (node, used) = self.sites[site];
        let dex = &code.files[usize::from(self.nodes[node as usize].file)];
        let short_name =
            |owner| class_name(dex.descriptor(owner)).rsplit('.').next().map(str::to_owned);
        let quoted = |text| {
            let text: String = mutf8::decode(text).chars().take(MOST_STRING_CHARS_SHOWN).collect();
            format!("\"{text}\"")
        };
        match used {
            Use::Call(id, _) => {
                let method = dex.method(id)?;
                Some(
                    [&short_name(method.owner)?, ".", &mutf8::decode(dex.name(method.name))]
                        .concat(),
                )
            }
            Use::Static(field) => short_name(dex.field_owner(field)?),
            Use::String(index) => Some(match self.decoded(code).get(&site) {
                Some(Decoded { text, encoding }) => format!("{} in {encoding}", quoted(text)),
                None => quoted(dex.name(index)),
            }),
            _ => None,
        }
    }
}
