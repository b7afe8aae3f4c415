//! How much memory a service's container can give a student's program. One that passes its limit is killed whole.

use std::fs;

use crate::Service;

/// Where each version of control groups shows a container its own limit, in bytes.
const LIMITS: [&str; 2] = ["/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"];
/// The first version writes "no limit" as a number above this.
const UNLIMITED: u64 = 1 << 60;
const GRADESCOPE_DEFAULT: u64 = 768;
/// For do10, the service's own harness, and what a program can take between two samples.
const KEPT_BACK: u64 = 192;

pub(crate) fn spare_megabytes(service: Service) -> Option<u64> {
    let bytes = LIMITS.iter().find_map(|path| fs::read_to_string(path).ok()?.trim().parse::<u64>().ok());
    let shown = bytes.filter(|&bytes| bytes < UNLIMITED).map(|bytes| bytes >> 20);
    let limit = shown.or((service == Service::Gradescope).then_some(GRADESCOPE_DEFAULT))?;
    Some(limit.saturating_sub(KEPT_BACK))
}
