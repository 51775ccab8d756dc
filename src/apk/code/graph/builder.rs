//! Walks outwards from the entry classes, so that code which nothing reaches is never decoded.
//!
//! | Instruction | Edges |
//! |---|---|
//! | A call | The method, or the one that it inherits. A virtual call also leads to its overrides, if they are few |
//! | A new object | Its virtual methods, if its class has a supertype through which they can be called back. This covers threads, handlers, listeners, lambdas and coroutines |
//! | A class literal | The same, which covers workers and started services |
//! | A static member or a new object | The class's initialiser and the strings of its static fields |

use std::hash::BuildHasher;
use std::ops::Range;
use std::rc::Rc;

use foldhash::fast::RandomState;
use foldhash::{HashMap, HashSet};

use super::{CallGraph, Node, NodeKind};
use crate::apk::code::Code;
use crate::apk::code::bytecode::{Invoke, Use, Walker};
use crate::apk::code::classes::MOST_ANCESTORS;
use crate::apk::code::dex::Method;

/// A type with more subtypes, such as Kotlin's `Function0`, says nothing about which one is called.
/// Those are reached from where they are created.
const MOST_SUBTYPES: usize = 8;
/// These tell overloads apart, and bound the work for each.
const MOST_PROTOTYPE_TYPES: usize = 8;
/// Naming a screen or a receiver does not run it. Both are entries in their own right.
const NOT_STARTED_BY_NAME: [&[u8]; 2] =
    [b"Landroid/app/Activity;", b"Landroid/content/BroadcastReceiver;"];
const OBJECT: &[u8] = b"Ljava/lang/Object;";

/// The nodes of one class.
#[derive(Clone)]
struct ClassNodes {
    instance: u32,
    whole: u32,
    statics: u32,
    methods: Range<u32>,
}

struct Builder<'a> {
    code: &'a Code,
    graph: CallGraph,
    walkers: Vec<Walker<'a>>,
    hasher: RandomState,
    /// By the class's position, as are all classes here.
    opened: HashMap<u32, ClassNodes>,
    methods_by_signature: HashMap<(u32, u64), u32>,
    classes_by_type: HashMap<(u16, u32), Option<u32>>,
    prototypes: HashMap<(u16, u16), u64>,
    targets: HashMap<(u16, u16, Invoke), Rc<[u32]>>,
    /// Direct subclasses and implementers, apart from the entry classes.
    subtypes: HashMap<u32, Vec<u32>>,
    /// The first node of each code item, which identical methods may share.
    walked: HashMap<(u16, usize), u32>,
    /// The name `addJavascriptInterface` in each file.
    bridge_names: Vec<Option<u32>>,
}

pub(super) fn build(code: &Code, entries: Vec<String>) -> CallGraph {
    let mut builder = Builder {
        code,
        graph: CallGraph::default(),
        walkers: code.files.iter().map(Walker::new).collect(),
        hasher: RandomState::default(),
        opened: HashMap::default(),
        methods_by_signature: HashMap::default(),
        classes_by_type: HashMap::default(),
        prototypes: HashMap::default(),
        targets: HashMap::default(),
        subtypes: HashMap::default(),
        walked: HashMap::default(),
        bridge_names: code
            .files
            .iter()
            .map(|dex| dex.find_string(b"addJavascriptInterface"))
            .collect(),
    };
    let (mut pending, mut entry_classes) = (Vec::new(), HashSet::default());
    for name in entries {
        if let Some(class) = code.classes().position(&code.files, name.as_bytes()) {
            let node = builder.open(class).whole;
            builder.graph.entries.insert(name, node);
            entry_classes.insert(class);
            pending.push(node);
        }
    }
    builder.index_subtypes(&entry_classes);

    while let Some(node) = pending.pop() {
        if builder.graph.nodes[node as usize].callees.is_none() {
            let mut callees = builder.expand(node);
            callees.sort_unstable();
            callees.dedup();
            let graph = &mut builder.graph;
            let start = graph.callees.len() as u32;
            graph.callees.extend(&callees);
            graph.nodes[node as usize].callees = Some(start..graph.callees.len() as u32);
            pending.extend(callees);
        }
    }
    builder.graph
}

impl Builder<'_> {
    fn index_subtypes(&mut self, entries: &HashSet<u32>) {
        let code = self.code;
        for position in (0..code.classes().len()).filter(|class| !entries.contains(class)) {
            let (file, class) = code.class_at(position);
            for supertype in code.files[file].interfaces(class).chain([class.superclass]) {
                if let Some(supertype) = self.class_of(file as u16, supertype) {
                    self.subtypes.entry(supertype).or_default().push(position);
                }
            }
        }
    }

    /// The class that the app defines for a type. Android's own classes come first, whatever it defines.
    fn class_of(&mut self, file: u16, type_id: u32) -> Option<u32> {
        let code = self.code;
        *self.classes_by_type.entry((file, type_id)).or_insert_with(|| {
            let name = code.files[usize::from(file)].descriptor(type_id);
            code.classes().position(&code.files, name).filter(|_| !name.starts_with(b"Ljava/"))
        })
    }

    fn superclass(&mut self, class: u32) -> Option<u32> {
        let (file, class) = self.code.class_at(class);
        self.class_of(file as u16, class.superclass)
    }

    /// A digest of a method's name and types, which is the same in every file.
    fn signature(&mut self, file: u16, method: Method) -> u64 {
        let (dex, hasher) = (&self.code.files[usize::from(file)], &self.hasher);
        let prototype = *self.prototypes.entry((file, method.prototype)).or_insert_with(|| {
            let types = dex.prototype(method.prototype).take(MOST_PROTOTYPE_TYPES);
            types.fold(0, |digest: u64, id| hasher.hash_one((digest, dex.descriptor(id))))
        });
        hasher.hash_one((prototype, dex.name(method.name)))
    }

    fn open(&mut self, class: u32) -> ClassNodes {
        if let Some(nodes) = self.opened.get(&class) {
            return nodes.clone();
        }
        let (file, item) = self.code.class_at(class);
        let mut members = Vec::new();
        self.walkers[file].members(item, &mut |member| members.push(member));
        let add = |graph: &mut CallGraph, kind| {
            graph.nodes.push(Node { kind, file: file as u16, class, callees: None });
            graph.nodes.len() as u32 - 1
        };
        let [instance, whole, statics] = [NodeKind::Instance, NodeKind::Whole, NodeKind::Statics]
            .map(|kind| add(&mut self.graph, kind));
        for member in members {
            let Some(method) = self.code.files[file].method(member.id) else { continue };
            let (id, code_offset, is_virtual) = (member.id, member.code_offset, member.is_virtual);
            let node = add(&mut self.graph, NodeKind::Method { id, code_offset, is_virtual });
            let signature = self.signature(file as u16, method);
            self.methods_by_signature.entry((class, signature)).or_insert(node);
        }
        let methods = statics + 1..self.graph.nodes.len() as u32;
        self.opened.entry(class).or_insert(ClassNodes { instance, whole, statics, methods }).clone()
    }

    /// Notes what a node uses, and returns the nodes that it leads to.
    fn expand(&mut self, node: u32) -> Vec<u32> {
        let Node { kind, file, class, .. } = self.graph.nodes[node as usize];
        let (dex, item) = (&self.code.files[usize::from(file)], self.code.class_at(class).1);
        if let NodeKind::Method { code_offset, .. } = kind {
            return self.expand_method(node, file, code_offset);
        }
        let own = self.open(class);
        let parent = self.superclass(class).map(|parent| self.open(parent));
        let kind_of = |node: u32| self.graph.nodes[node as usize].kind;
        match kind {
            NodeKind::Instance => {
                let has_supertype = dex.descriptor(item.superclass) != OBJECT
                    || dex.interfaces(item).next().is_some();
                let callbacks = own.methods.filter(|&method| {
                    has_supertype
                        && matches!(kind_of(method), NodeKind::Method { is_virtual: true, .. })
                });
                callbacks.chain([own.statics]).chain(parent.map(|it| it.instance)).collect()
            }
            NodeKind::Statics => {
                let initialiser = own.methods.filter(|&method| {
                    let NodeKind::Method { id, .. } = kind_of(method) else { return false };
                    dex.method(id).is_some_and(|method| dex.name(method.name) == b"<clinit>")
                });
                let initialiser = initialiser.collect();
                let sites = &mut self.graph.sites;
                self.walkers[usize::from(file)].statics(item, &mut |used| sites.push((node, used)));
                initialiser
            }
            _ => own.methods.chain([own.statics]).chain(parent.map(|it| it.whole)).collect(),
        }
    }

    fn expand_method(&mut self, node: u32, file: u16, code_offset: usize) -> Vec<u32> {
        if code_offset == 0 {
            return Vec::new();
        }
        let first = *self.walked.entry((file, code_offset)).or_insert(node);
        if first != node {
            return vec![first];
        }
        let (dex, mut uses) = (&self.code.files[usize::from(file)], Vec::new());
        self.walkers[usize::from(file)].method(code_offset, &mut |used| uses.push(used));
        // A web page may call any method of an object that it is handed.
        let makes_bridge = self.bridge_names[usize::from(file)].is_some_and(|bridge| {
            let is_bridge = |id| dex.method(id).is_some_and(|method| method.name == bridge);
            uses.iter().any(|used| matches!(*used, Use::Call(id, _) if is_bridge(id)))
        });

        let mut callees = Vec::new();
        for used in uses {
            match used {
                Use::Call(id, invoke) => callees.extend(self.targets(file, id, invoke).iter()),
                Use::New(type_id) => {
                    let nodes = self.class_of(file, type_id.into()).map(|class| self.open(class));
                    callees
                        .extend(nodes.map(|it| if makes_bridge { it.whole } else { it.instance }));
                }
                Use::Type(type_id) => callees.extend(self.started(file, type_id.into())),
                Use::Static(field) => {
                    let class = dex.field_owner(field).and_then(|owner| self.class_of(file, owner));
                    callees.extend(class.map(|class| self.open(class).statics));
                }
                Use::String(_) | Use::End => {}
            }
            if matches!(used, Use::Call(..) | Use::Static(_) | Use::String(_)) {
                self.graph.sites.push((node, used));
            }
        }
        callees
    }

    /// What runs when a class literal is handed to Android or to a scheduler.
    fn started(&mut self, file: u16, type_id: u32) -> Option<u32> {
        let (code, class) = (self.code, self.class_of(file, type_id)?);
        let name = code.files[usize::from(file)].descriptor(type_id);
        let mut ancestors = code.classes().ancestors(&code.files, name);
        let is_started = !ancestors.any(|ancestor| NOT_STARTED_BY_NAME.contains(&ancestor));
        is_started.then(|| self.open(class).instance)
    }

    fn targets(&mut self, file: u16, id: u16, invoke: Invoke) -> Rc<[u32]> {
        if let Some(known) = self.targets.get(&(file, id, invoke)) {
            return known.clone();
        }
        let targets: Rc<[u32]> = self.resolve(file, id, invoke).unwrap_or_default().into();
        self.targets.insert((file, id, invoke), targets.clone());
        targets
    }

    fn resolve(&mut self, file: u16, id: u16, invoke: Invoke) -> Option<Vec<u32>> {
        let dex = &self.code.files[usize::from(file)];
        let method = dex.method(id)?;
        let owner = self.class_of(file, method.owner)?;
        let (signature, nodes) = (self.signature(file, method), self.open(owner));
        let mut targets = Vec::from_iter(self.inherited(owner, signature));
        match invoke {
            // Where a protector has taken the method out, its class stands for it.
            Invoke::Static if targets.is_empty() => targets.push(nodes.whole),
            Invoke::Static => targets.push(nodes.statics),
            Invoke::Direct if dex.is_constructor(method) => targets.push(nodes.instance),
            Invoke::Direct => {}
            Invoke::Virtual => {
                for subtype in self.descendants(owner).unwrap_or_default() {
                    targets.extend(self.inherited(subtype, signature));
                }
            }
        }
        Some(targets)
    }

    /// The method that a class defines or inherits.
    fn inherited(&mut self, mut class: u32, signature: u64) -> Option<u32> {
        for _ in 0..=MOST_ANCESTORS {
            self.open(class);
            if let Some(&node) = self.methods_by_signature.get(&(class, signature)) {
                return Some(node);
            }
            class = self.superclass(class)?;
        }
        None
    }

    /// All subtypes of a class, unless there are too many.
    fn descendants(&self, class: u32) -> Option<Vec<u32>> {
        let (mut found, mut next) = (vec![class], 0);
        while let Some(class) = found.get(next) {
            let subtypes = self.subtypes.get(class).map_or(&[][..], Vec::as_slice);
            (found.len() + subtypes.len() <= MOST_SUBTYPES + 1).then_some(())?;
            found.extend(subtypes);
            next += 1;
        }
        Some(found.split_off(1))
    }
}
