//! The processes of one run, which end together.

use std::ffi::OsString;
use std::io;
use std::process::{Child, Command, Stdio};

/// A process group. Its first member only waits on a pipe from do10, and ends the group if do10 dies.
#[cfg(unix)]
pub(crate) struct Group(Child);

#[cfg(unix)]
impl Group {
    /// No core dumps, few open files, and no file beyond 64 or 128 MB, as the shell counts blocks. Any soft limits on
    /// do10's own memory and time are lifted, since the program's are measured.
    const LIMITS: &str = "ulimit -c 0; ulimit -n 256; ulimit -f 131072; \
                          ulimit -S -d \"$(ulimit -H -d)\"; ulimit -S -t \"$(ulimit -H -t)\"; exec \"$@\"";

    pub(crate) fn new() -> io::Result<Group> {
        use std::os::unix::process::CommandExt;
        let mut keeper = Command::new("/bin/sh");
        keeper.args(["-c", "read line; kill -9 0"]).env_clear().process_group(0);
        keeper.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(Group)
    }

    pub(crate) fn id(&self) -> i32 {
        self.0.id().cast_signed()
    }

    pub(crate) fn command(&self, line: &[OsString]) -> Command {
        use std::os::unix::process::CommandExt;
        let mut command = Command::new("/bin/sh");
        command.args(["-c", Group::LIMITS, "sh"]).args(line).process_group(self.id());
        command
    }

    pub(crate) fn end(self, child: &mut Child) -> io::Result<()> {
        drop(self);
        // Unconfined, it may have left the group.
        child.kill()?;
        child.wait().map(drop)
    }
}

#[cfg(unix)]
impl Drop for Group {
    fn drop(&mut self) {
        use rustix::process::{Pid, Signal, kill_process_group};
        // The keeper has not been waited for, so the group's number cannot have passed to another.
        let _ = kill_process_group(Pid::from_child(&self.0), Signal::KILL);
        let _ = self.0.wait();
    }
}

#[cfg(not(unix))]
pub(crate) struct Group;

#[cfg(not(unix))]
impl Group {
    pub(crate) fn new() -> io::Result<Group> {
        Ok(Group)
    }

    pub(crate) fn command(&self, line: &[OsString]) -> Command {
        let mut command = Command::new(&line[0]);
        command.args(&line[1..]);
        command
    }

    pub(crate) fn end(self, child: &mut Child) -> io::Result<()> {
        if child.try_wait()?.is_none() {
            let mut taskkill = Command::new("taskkill");
            taskkill
                .args(["/F", "/T", "/PID", &child.id().to_string()])
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .status()?;
        }
        child.wait().map(drop)
    }
}
