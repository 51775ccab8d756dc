//! Recognises apps whose real code is not in their DEX files.

use super::code::Code;
use super::manifest::Manifest;
use super::part::Part;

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
    let by_class = manifest.application_class.as_ref().and_then(|class| {
        let packer = PACKERS
            .iter()
            .find(|packer| packer.classes.iter().any(|start| class.starts_with(start)));
        Some((packer?.name, class.clone()))
    });
    by_class.or_else(|| {
        let archives = parts.iter().map(|part| &part.archive);
        archives.flat_map(|zip| zip.under(b"assets/").chain(zip.under(b"lib/"))).find_map(|entry| {
            let file = entry.name.rsplit(|&byte| byte == b'/').next()?;
            let is_trace = |start: &&str| file.starts_with(start.as_bytes());
            let packer = PACKERS.iter().find(|packer| packer.files.iter().any(is_trace))?;
            Some((packer.name, entry.display_name().into_owned()))
        })
    })
}

/// Says so if most declared components are in no DEX file. A few stale ones are common.
pub(super) fn absent_code(manifest: &Manifest, code: &Code) -> Option<String> {
    let classes = manifest.component_classes();
    // Android itself supplies classes such as android.app.NativeActivity.
    let is_absent = |class: &str| !class.starts_with("android.app.") && !code.defines(class);
    let absent = classes.iter().filter(|class| is_absent(class)).count();
    let declared = classes.len();
    (!manifest.is_codeless && absent * 2 > declared)
        .then(|| format!("{absent} of {declared} declared components are in no DEX file"))
}
