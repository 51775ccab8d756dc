//! Recognises apps whose real code is not in their DEX files.

use std::collections::BTreeSet;

use foldhash::HashSet;

use super::code::Code;
use super::entry::Entry;
use super::manifest::{Component, ComponentKind, ComponentRole, Manifest};
use super::part::Part;

/// A library that decrypts and loads an app is larger.
const LEAST_LIBRARY_BYTES: u64 = 32 << 10;

/// A commercial packer's traces.
struct Packer {
    name: &'static str,
    /// How the names of its files start, in `assets/` or `lib/`.
    files: &'static [&'static str],
    /// How the name of the `Application` class that it substitutes starts.
    classes: &'static [&'static str],
}

#[rustfmt::skip]
const PACKERS: &[Packer] = &[
    Packer { name: "Alibaba", files: &["libmobisec.so"], classes: &["com.ali.mobisecenhance."] },
    Packer { name: "APKProtect", files: &["libAPKProtect.so", "apkprotect.bin"], classes: &[] },
    Packer { name: "AppGuard", files: &["libAppGuard.so"], classes: &[] },
    Packer { name: "AppSealing", files: &["libcovault-appsec.so"], classes: &["com.inka.appsealing."] },
    Packer { name: "Baidu", files: &["libbaiduprotect", "baiduprotect1.jar"], classes: &["com.baidu.protect."] },
    Packer {
        name: "Bangcle",
        files: &["libsecexe.", "libsecmain.", "libSecShell", "libDexHelper", "secData0.jar"],
        classes: &["com.secneo.apkwrapper.", "com.SecShell."],
    },
    Packer { name: "DexProtector", files: &["libdexprotector.", "dp.arm"], classes: &[] },
    Packer { name: "Ijiami", files: &["ijiami.dat", "ijiami.ajm"], classes: &["s.h.e.l.l."] },
    Packer { name: "Kiwisec", files: &["libKwProtectSDK.so"], classes: &["com.kiwivm.security."] },
    Packer { name: "LIAPP", files: &["LIAPP.ini"], classes: &[] },
    Packer { name: "Naga", files: &["libddog.so", "libedog.so", "libchaosvmp.so"], classes: &[] },
    Packer { name: "NetEase Yidun", files: &["libnesec.so"], classes: &["com.netease.nis.wrapper."] },
    Packer { name: "Qihoo 360 Jiagu", files: &["libjiagu", "libprotectClass.so"], classes: &["com.stub.StubApp"] },
    Packer {
        name: "Tencent Legu",
        files: &["libshella-", "libshellx-", "libshell-super.", "tosversion", "0OO00l111l1l"],
        classes: &["com.tencent.StubShell.", "MyWrapperProxyApplication"],
    },
    Packer { name: "Virbox", files: &[], classes: &["virbox.StubApp"] },
];

pub(crate) const PACKER_NAMES: [&str; PACKERS.len()] = {
    let (mut names, mut at) = ([""; PACKERS.len()], 0);
    while at < names.len() {
        names[at] = PACKERS[at].name;
        at += 1;
    }
    names
};

/// The packer that wrapped the app, and the trace that shows it.
pub(super) fn packer(manifest: &Manifest, parts: &[Part]) -> Option<(&'static str, String)> {
    let by_file = || files(parts).next().map(|(packer, file)| (packer, file.display_name().into()));
    by_class(manifest).or_else(by_file).map(|(packer, trace)| (packer.name, trace))
}

/// What starts a packed app: the packer's class or, if that has no fixed name, its library.
pub(super) fn stub(manifest: &Manifest, parts: &[Part]) -> Option<String> {
    by_class(manifest).map(|(_, class)| class).or_else(|| {
        let (_, library) = files(parts)
            .find(|(packer, file)| packer.classes.is_empty() && file.size >= LEAST_LIBRARY_BYTES)?;
        Some(library.display_name().into())
    })
}

fn by_class(manifest: &Manifest) -> Option<(&'static Packer, String)> {
    let class = manifest.application_class.as_ref()?;
    let packer = PACKERS.iter().find(|it| it.classes.iter().any(|start| class.starts_with(start)));
    Some((packer?, class.clone()))
}

/// The files that are named like a packer's.
fn files(parts: &[Part]) -> impl Iterator<Item = (&'static Packer, &Entry)> {
    let archives = parts.iter().map(|part| &part.archive);
    archives.flat_map(|zip| zip.under(b"assets/").chain(zip.under(b"lib/"))).filter_map(|entry| {
        let file = entry.name.rsplit(|&byte| byte == b'/').next()?;
        let is_trace = |start: &&str| file.starts_with(start.as_bytes());
        Some((PACKERS.iter().find(|packer| packer.files.iter().any(is_trace))?, entry))
    })
}

/// The components whose classes are in no DEX file, apart from those that an on-demand split brings.
fn absent<'a>(manifest: &'a Manifest, code: &'a Code) -> impl Iterator<Item = &'a Component> {
    // Android itself supplies classes such as android.app.NativeActivity.
    let is_absent = |class: &str| !class.starts_with("android.app.") && !code.defines(class);
    let components = manifest.components.iter().filter(|_| !manifest.is_codeless);
    let awaited: HashSet<&str> =
        manifest.components.iter().filter(|c| c.split.is_some()).map(Component::class).collect();
    components.filter(move |c| !awaited.contains(c.class()) && is_absent(c.class()))
}

/// The roles that are declared for a class that is in no DEX file, each with one such class.
pub(super) fn absent_roles<'a>(
    manifest: &'a Manifest,
    code: &'a Code,
) -> Vec<(ComponentRole, &'a str)> {
    let absent = Vec::from_iter(absent(manifest, code));
    let holder = |role| Some((role, absent.iter().find(|c| c.has_role(role))?.class()));
    ComponentRole::ALL.into_iter().filter_map(holder).collect()
}

/// Says so if most declared components are in no DEX file, or those of several roles are, which
/// padding the manifest does not change. A few stale components are common.
pub(super) fn absent_code(manifest: &Manifest, code: &Code) -> Option<String> {
    let declared = manifest.component_classes().len();
    let classes = absent(manifest, code).filter(|c| c.kind != ComponentKind::ActivityAlias);
    let absent = classes.map(Component::class).collect::<HashSet<_>>().len();
    (absent * 2 > declared || absent > 1 && absent_roles(manifest, code).len() > 1)
        .then(|| format!("{absent} of {declared} declared components are in no DEX file"))
}

/// The on-demand splits whose components are in no DEX file.
pub(super) fn missing_splits<'a>(manifest: &'a Manifest, code: &Code) -> BTreeSet<&'a str> {
    let missing = |c: &'a Component| c.split.as_deref().filter(|_| !code.defines(c.class()));
    manifest.components.iter().filter_map(missing).collect()
}
