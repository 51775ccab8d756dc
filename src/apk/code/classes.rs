//! The classes that an app defines, by name, and what each inherits from.

use std::hash::BuildHasher;
use std::sync::OnceLock;

use foldhash::fast::RandomState;

use super::dex::{Class, Dex};

/// No honest hierarchy is deeper, and a hostile one may be a loop.
pub(super) const MOST_ANCESTORS: usize = 16;

/// Platform classes through which apps commonly reach an inherited method, each with its parent.
const PLATFORM_PARENTS: &[(&str, &str)] = &[
    ("Landroid/accessibilityservice/AccessibilityService;", "Landroid/app/Service;"),
    ("Landroid/app/Activity;", "Landroid/content/ContextWrapper;"),
    ("Landroid/app/Application;", "Landroid/content/ContextWrapper;"),
    ("Landroid/app/IntentService;", "Landroid/app/Service;"),
    ("Landroid/app/Service;", "Landroid/content/ContextWrapper;"),
    ("Landroid/app/admin/DeviceAdminReceiver;", "Landroid/content/BroadcastReceiver;"),
    ("Landroid/content/ContextWrapper;", "Landroid/content/Context;"),
    ("Landroid/nfc/cardemulation/HostApduService;", "Landroid/app/Service;"),
    ("Landroid/service/notification/NotificationListenerService;", "Landroid/app/Service;"),
    ("Landroid/view/ViewGroup;", "Landroid/view/View;"),
    ("Landroid/view/WindowManager;", "Landroid/view/ViewManager;"),
    (
        "Landroid/view/accessibility/AccessibilityEvent;",
        "Landroid/view/accessibility/AccessibilityRecord;",
    ),
    ("Landroid/webkit/WebView;", "Landroid/view/ViewGroup;"),
    ("Ldalvik/system/DexClassLoader;", "Ljava/lang/ClassLoader;"),
    ("Ljavax/net/ssl/HttpsURLConnection;", "Ljava/net/HttpURLConnection;"),
    ("Ljava/net/HttpURLConnection;", "Ljava/net/URLConnection;"),
];

/// An app may define millions of classes, so each is a few numbers and its name stays in the file.
#[derive(Debug)]
struct Definition {
    name_hash: u32,
    /// The next definition in the same bucket.
    next: Option<u32>,
    file: u16,
    class: u16,
    /// The superclass's position in the index, so that its name is looked up only once.
    parent: OnceLock<Option<u32>>,
}

/// An index over DEX files. Its methods take the files that it was made from.
#[derive(Debug)]
pub(super) struct Classes {
    hasher: RandomState,
    /// The start of each chain of definitions, by the low bits of their hashes.
    buckets: Vec<Option<u32>>,
    definitions: Vec<Definition>,
}

impl Classes {
    pub fn new(files: &[Dex]) -> Self {
        let count: usize = files.iter().map(|dex| dex.classes().len()).sum();
        let mut index = Self {
            hasher: RandomState::default(),
            buckets: vec![None; count.next_power_of_two()],
            definitions: Vec::with_capacity(count),
        };
        for (dex, file) in files.iter().zip(0..) {
            for (item, class) in dex.classes().zip(0..=u16::MAX) {
                let name = dex.descriptor(item.type_id);
                // Android loads the first definition of a name.
                if index.position(files, name).is_none() {
                    let (name_hash, bucket) = index.hash(name);
                    let next = index.buckets[bucket].replace(index.definitions.len() as u32);
                    let parent = OnceLock::new();
                    index.definitions.push(Definition { name_hash, next, file, class, parent });
                }
            }
        }
        index
    }

    /// A class and the number of the first file that defines it.
    pub fn find(&self, files: &[Dex], descriptor: &[u8]) -> Option<(usize, Class)> {
        Some(self.at(files, self.position(files, descriptor)?))
    }

    /// The classes from which one inherits, nearest first. Nothing is looked up ahead of need.
    pub fn ancestors<'a>(
        &'a self,
        files: &'a [Dex],
        mut name: &'a [u8],
    ) -> impl Iterator<Item = &'a [u8]> {
        let mut child: Option<&Definition> = None;
        let parent = move || {
            let look_up = || self.position(files, name);
            let position = child.map_or_else(look_up, |child| *child.parent.get_or_init(look_up));
            child = position.map(|position| &self.definitions[position as usize]);
            name = match position.map(|position| self.at(files, position)) {
                Some((file, class)) => files[file].descriptor(class.superclass),
                None => {
                    PLATFORM_PARENTS.iter().find(|known| known.0.as_bytes() == name)?.1.as_bytes()
                }
            };
            Some(name)
        };
        std::iter::from_fn(parent).take(MOST_ANCESTORS)
    }

    /// A name's hash and its bucket.
    fn hash(&self, descriptor: &[u8]) -> (u32, usize) {
        let hash = self.hasher.hash_one(descriptor) as u32;
        (hash, hash as usize & (self.buckets.len() - 1))
    }

    /// How many classes there are. Their positions count from 0.
    pub fn len(&self) -> u32 {
        self.definitions.len() as u32
    }

    pub fn position(&self, files: &[Dex], descriptor: &[u8]) -> Option<u32> {
        let (hash, bucket) = self.hash(descriptor);
        let definition = |position: u32| &self.definitions[position as usize];
        std::iter::successors(self.buckets[bucket], |&position| definition(position).next)
            .filter(|&position| definition(position).name_hash == hash)
            .find(|&position| {
                let (file, class) = self.at(files, position);
                files[file].descriptor(class.type_id) == descriptor
            })
    }

    pub fn at(&self, files: &[Dex], position: u32) -> (usize, Class) {
        let Definition { file, class, .. } = self.definitions[position as usize];
        (file.into(), files[usize::from(file)].class(class))
    }
}
