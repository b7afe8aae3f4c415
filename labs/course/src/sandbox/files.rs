//! Which files a confined program can open: the system's programs and libraries to read, and its own folder to write.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use landlock::{
    ABI, Access, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError,
    path_beneath_rules,
};

const SYSTEM: [&str; 10] = [
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib32",
    "/lib64",
    "/nix/store",
    "/dev/urandom",
    "/etc/ssl/openssl.cnf",
    "/etc/pki/tls/openssl.cnf",
];
/// What else runtimes need from /etc, by how its name starts. The rest holds passwords, which root would own.
const CONFIGURATION: [&str; 6] = ["crypto-policies", "ld.so.", "ld-musl", "localtime", "java", "mono"];

/// Binds this thread and all that it starts. `hidden` holds canonical paths.
pub(crate) fn restrict<'a>(
    tools: impl Iterator<Item = &'a PathBuf>,
    hidden: &[PathBuf],
    own: &Path,
) -> Result<(), RulesetError> {
    let is_configuration =
        |path: &PathBuf| CONFIGURATION.iter().any(|start| path.to_string_lossy().starts_with(&format!("/etc/{start}")));
    let roots = SYSTEM
        .map(PathBuf::from)
        .into_iter()
        .chain(children(Path::new("/etc")).filter(is_configuration))
        .chain(tools.cloned());
    let readable = around(roots.filter_map(|root| root.canonicalize().ok()).collect(), hidden);

    use AccessFs::*;
    let read = AccessFs::from_read(ABI::V1);
    let write = WriteFile | Truncate | MakeReg | MakeDir | RemoveFile | RemoveDir | Refer;
    Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::from_all(ABI::V1))?
        // What later kernels add here, seccomp covers on earlier ones.
        .set_compatibility(CompatLevel::BestEffort)
        .handle_access(AccessFs::from_all(ABI::V3))?
        .create()?
        .add_rules(path_beneath_rules(readable, read))?
        .add_rules(path_beneath_rules([Path::new("/dev/null"), own], read | write))?
        .restrict_self()
        .map(drop)
}

/// Landlock can only allow. So a folder with something hidden beneath it gives way to its other children.
fn around(mut paths: Vec<PathBuf>, hidden: &[PathBuf]) -> Vec<PathBuf> {
    let identity = |metadata: fs::Metadata| (metadata.dev(), metadata.ino());
    let hidden_files: Vec<_> = hidden.iter().filter_map(|path| path.metadata().ok()).map(identity).collect();
    // A link is followed to what it names, which has a rule of its own or none.
    let is_itself = |path: &PathBuf| {
        path.symlink_metadata()
            .is_ok_and(|metadata| !metadata.is_symlink() && !hidden_files.contains(&identity(metadata)))
    };
    let mut allowed = Vec::new();
    while let Some(path) = paths.pop() {
        if hidden.iter().any(|secret| path.starts_with(secret)) {
            continue;
        } else if hidden.iter().any(|secret| secret.starts_with(&path)) {
            paths.extend(children(&path).filter(is_itself));
        } else {
            allowed.push(path);
        }
    }
    allowed
}

fn children(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    super::usage::entries(folder).map(|entry| entry.path())
}
