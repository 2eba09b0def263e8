//! The program, running against a private server.

use std::io::Write;
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};

use crate::server::{Process, Server, collect, eventually};

pub fn command(server: &Server, arguments: &str) -> Command {
    let mut command = server.command(env!("CARGO_BIN_EXE_sordino"));
    command.args(arguments.split_whitespace());
    command
}

/// It must stop at once, and name the cause and the remedy.
#[track_caller]
pub fn fails(server: &Server, arguments: &str, cause: &str, remedy: &str) {
    let mut program = Program::spawn(&mut command(server, arguments));
    program.says(cause);
    program.says(remedy);
    assert_eq!(program.exit_code(), Some(1), "{arguments}");
}

pub struct Program {
    process: Process,
    messages: Arc<Mutex<Vec<u8>>>,
    /// How much of the messages a test has already waited for.
    read: usize,
}

impl Program {
    pub fn spawn(command: &mut Command) -> Self {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut process = Process::spawn(command);
        Self { messages: collect(process.0.stderr.take().unwrap()), process, read: 0 }
    }

    /// `sordino live`, once it is sending. Its buffers are long, for the sake of a busy machine.
    pub fn live(server: &Server, arguments: &str) -> Self {
        let mut program =
            Self::spawn(&mut command(server, &format!("live --buffer 40 {arguments}")));
        program.says("Sending to");
        program
    }

    /// Waits for `text`, after whatever was last waited for.
    #[track_caller]
    pub fn says(&mut self, text: &str) {
        self.read += text.len()
            + eventually(text, || {
                let messages = self.messages.lock().unwrap();
                messages[self.read..].windows(text.len()).position(|bytes| bytes == text.as_bytes())
            });
    }

    pub fn types(&mut self, line: &str) {
        writeln!(self.process.0.stdin.as_ref().unwrap(), "{line}").unwrap();
    }

    pub fn close_input(&mut self) {
        self.process.0.stdin = None;
    }

    pub fn id(&self) -> u32 {
        self.process.0.id()
    }

    /// Presses Ctrl-C, and returns the parting words.
    pub fn summary(&mut self) -> String {
        assert_eq!(self.ends_on(libc::SIGINT), Some(0));
        std::io::read_to_string(self.process.0.stdout.take().unwrap()).unwrap().trim().into()
    }

    /// Sends a signal, and waits for the end.
    pub fn ends_on(&mut self, signal: i32) -> Option<i32> {
        // SAFETY: the child has not been waited for, so the ID is still its own.
        assert_eq!(unsafe { libc::kill(self.id() as i32, signal) }, 0);
        self.exit_code()
    }

    pub fn exit_code(&mut self) -> Option<i32> {
        eventually("the program to end", || self.process.0.try_wait().unwrap()).code()
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        if std::thread::panicking()
            && let Err(messages) | Ok(messages) = self.messages.lock().map_err(|e| e.into_inner())
        {
            eprintln!("The program said:\n{}", String::from_utf8_lossy(&messages));
        }
    }
}
