//! Which system calls a confined program can make: those that compute, and use the files that Landlock lets it open.
//!
//! Whatever is not listed seems not to exist. That leaves out sockets, signals to any process, tracing, shared memory,
//! keys, mounts, io_uring, and leaving the process group.

use std::collections::BTreeMap;
use std::env::consts::ARCH;

use libc::*;
use seccompiler::{
    BpfProgram, Error, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter, SeccompRule,
};

#[rustfmt::skip]
const FREE: &[c_long] = &[
    // Open files
    SYS_read, SYS_write, SYS_readv, SYS_writev, SYS_pread64, SYS_pwrite64, SYS_preadv, SYS_pwritev, SYS_lseek, SYS_close,
    SYS_close_range, SYS_dup, SYS_dup3, SYS_pipe2, SYS_fstat, SYS_fstatfs, SYS_ftruncate, SYS_fsync, SYS_fdatasync,
    SYS_getdents64, SYS_recvfrom, SYS_recvmsg, SYS_sendto, SYS_shutdown,
    // Paths
    SYS_newfstatat, SYS_statx, SYS_statfs, SYS_faccessat, SYS_faccessat2, SYS_readlinkat, SYS_getcwd, SYS_chdir, SYS_fchdir,
    SYS_mkdirat, SYS_unlinkat, SYS_renameat2, SYS_umask,
    // Memory
    SYS_brk, SYS_munmap, SYS_mremap, SYS_mprotect, SYS_madvise, SYS_mincore, SYS_msync, SYS_membarrier,
    // Processes and threads
    SYS_execve, SYS_exit, SYS_exit_group, SYS_wait4, SYS_waitid, SYS_futex, SYS_set_tid_address, SYS_set_robust_list,
    SYS_rseq, SYS_sched_yield, SYS_sched_getaffinity, SYS_sched_getparam, SYS_sched_getscheduler, SYS_getcpu,
    // Its own signals, time and waiting
    SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_rt_sigsuspend, SYS_rt_sigtimedwait, SYS_sigaltstack,
    SYS_restart_syscall, SYS_nanosleep, SYS_clock_nanosleep, SYS_clock_gettime, SYS_clock_getres, SYS_gettimeofday,
    SYS_setitimer, SYS_timerfd_create, SYS_timerfd_settime, SYS_eventfd2, SYS_epoll_create1, SYS_epoll_ctl, SYS_epoll_pwait,
    SYS_ppoll, SYS_pselect6,
    // Who and where it is
    SYS_getpid, SYS_getppid, SYS_gettid, SYS_getpgid, SYS_getuid, SYS_geteuid, SYS_getgid, SYS_getegid, SYS_getresuid,
    SYS_getresgid, SYS_getgroups, SYS_capget, SYS_uname, SYS_sysinfo, SYS_getrusage, SYS_times, SYS_getrandom,
];

/// Landlock does not govern modes and times, and a linker gives up if it cannot set them. So these succeed, and do nothing.
const IGNORED: &[c_long] = &[SYS_fchmod, SYS_fchmodat, SYS_utimensat];

/// What x86-64 keeps from before the `at` calls.
#[cfg(target_arch = "x86_64")]
#[rustfmt::skip]
mod older {
    use libc::*;
    pub(crate) const FREE: &[c_long] = &[
        SYS_arch_prctl, SYS_access, SYS_stat, SYS_lstat, SYS_readlink, SYS_mkdir, SYS_rmdir, SYS_unlink, SYS_rename,
        SYS_renameat, SYS_dup2, SYS_pipe, SYS_poll, SYS_select, SYS_epoll_create, SYS_epoll_wait, SYS_fork, SYS_vfork,
        SYS_getpgrp, SYS_getrlimit, SYS_time, SYS_alarm, SYS_pause,
    ];
    pub(crate) const IGNORED: &[c_long] = &[SYS_chmod];
    pub(crate) const OPEN: &[c_long] = &[SYS_open];
}

#[cfg(not(target_arch = "x86_64"))]
mod older {
    /// `renameat`, which the libc crate does not name everywhere.
    pub(crate) const FREE: &[libc::c_long] = &[38];
    pub(crate) const IGNORED: &[libc::c_long] = &[];
    pub(crate) const OPEN: &[libc::c_long] = &[];
}

/// Binds this thread and all that it starts, which may join `group` and no other.
pub(crate) fn restrict(group: i32) -> Result<(), Error> {
    let unconditional =
        |calls: &[&[c_long]]| calls.concat().into_iter().map(|call| (call, Vec::new())).collect::<BTreeMap<_, _>>();
    let mut allowed = unconditional(&[FREE, older::FREE, IGNORED, older::IGNORED]);
    let mut allow = |call: c_long, argument: u8, mask: c_int, values: &[c_int]| -> Result<(), Error> {
        for &value in values {
            let test = SeccompCmpOp::MaskedEq(mask.cast_unsigned().into());
            let condition =
                SeccompCondition::new(argument, SeccompCmpArgLen::Dword, test, value.cast_unsigned().into())?;
            allowed.entry(call).or_default().push(SeccompRule::new(vec![condition])?);
        }
        Ok(())
    };
    const ALL: c_int = -1;

    // Before Linux 6.2, Landlock lets a file that is opened only to read be truncated.
    for (call, flags) in older::OPEN.iter().map(|&call| (call, 1)).chain([(SYS_openat, 2)]) {
        allow(call, flags, O_TRUNC, &[0])?;
        allow(call, flags, O_WRONLY | O_RDWR, &[O_WRONLY, O_RDWR])?;
    }
    // Shared anonymous pages can be held without being counted.
    allow(SYS_mmap, 3, MAP_SHARED | MAP_ANONYMOUS, &[0, MAP_SHARED, MAP_ANONYMOUS])?;
    let namespaces =
        CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWNET | CLONE_NEWIPC | CLONE_NEWUTS | CLONE_NEWCGROUP;
    allow(SYS_clone, 0, namespaces | CLONE_PARENT, &[0])?;
    allow(SYS_setpgid, 1, ALL, &[group])?;
    allow(SYS_prlimit64, 0, ALL, &[0])?;
    // A connected pair is only a pipe. One of datagrams could send to any socket that has a name.
    allow(SYS_socketpair, 1, 0xf, &[SOCK_STREAM, SOCK_SEQPACKET])?;
    // F_SETOWN and its like would send signals.
    allow(SYS_fcntl, 1, ALL, &[F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_SETFD, F_GETFL, F_SETFL])?;
    allow(
        SYS_ioctl,
        1,
        ALL,
        &[TCGETS, TIOCGWINSZ, FIONREAD, FIONBIO, FIOCLEX, FIONCLEX].map(|request| request as c_int),
    )?;
    allow(SYS_prctl, 0, ALL, &[PR_SET_NAME, PR_GET_NAME])?;

    let apply = |rules, otherwise, action| -> Result<(), Error> {
        let filter: BpfProgram = SeccompFilter::new(rules, otherwise, action, ARCH.try_into()?)?.try_into()?;
        seccompiler::apply_filter(&filter)
    };
    apply(unconditional(&[IGNORED, older::IGNORED]), SeccompAction::Allow, SeccompAction::Errno(0))?;
    apply(allowed, SeccompAction::Errno(ENOSYS.cast_unsigned()), SeccompAction::Allow)
}
