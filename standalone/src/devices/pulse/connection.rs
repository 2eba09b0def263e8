//! Questions and orders to a server that speaks PulseAudio's protocol.

use std::ffi::CString;
use std::io::{BufRead, BufReader, ErrorKind, Write};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use anyhow::{Context, Result};
use pulseaudio::protocol::{
    self, AuthParams, AuthReply, Command, CommandReply, Prop, Props, SetClientNameReply,
};

/// The first that has every sample format. Later ones add ports and codecs, which are of no use
/// here, and whose newer values would fail to parse.
pub const VERSION: u16 = 15;
/// Long enough for a server that is waking a sound card.
const PATIENCE: Duration = Duration::from_secs(5);
/// Without a cookie, the server goes by the user's ID. It still wants one of this length.
const COOKIE_BYTES: usize = 256;

pub struct Connection {
    socket: BufReader<UnixStream>,
    /// What the server knows this connection by. It is not given out again.
    pub client: u32,
}

impl Connection {
    pub fn open() -> Result<Self> {
        let socket = UnixStream::connect(pulseaudio::socket_path_from_env().context("no socket")?)?;
        socket.set_read_timeout(Some(PATIENCE))?;
        let mut connection = Self { socket: BufReader::new(socket), client: 0 };

        let cookie = pulseaudio::cookie_path_from_env().and_then(|path| std::fs::read(path).ok());
        let cookie = cookie.unwrap_or(vec![0; COOKIE_BYTES]);
        let auth =
            AuthParams { version: VERSION, supports_shm: false, supports_memfd: false, cookie };
        connection.ask::<AuthReply>(Command::Auth(auth))?;

        connection.client =
            connection.ask::<SetClientNameReply>(Command::SetClientName(named()?))?.client_id;
        Ok(connection)
    }

    pub fn ask<Reply: CommandReply>(&mut self, question: Command) -> Result<Reply> {
        self.socket.get_mut().write_all(&encode(&question)?)?;
        Ok(protocol::read_reply_message(&mut self.socket, VERSION)?.1)
    }

    /// Has it carried out, and passes over whatever comes with the acknowledgement.
    pub fn order(&mut self, order: Command) -> Result<()> {
        self.ask::<Ignored>(order).map(drop)
    }

    /// Waits for up to `timeout`, and returns whether the server said anything or hung up.
    pub fn hears_news(&mut self, timeout: Duration) -> bool {
        let ready = self.socket.get_ref().set_read_timeout(Some(timeout));
        match ready.and_then(|()| self.socket.fill_buf().map(<[u8]>::len)) {
            Ok(length) => {
                self.socket.consume(length);
                true
            }
            Err(error) => error.kind() != ErrorKind::WouldBlock,
        }
    }

    /// Hands the connection over to a stream, which may wait on it for any time.
    pub fn into_socket(self) -> Result<BufReader<UnixStream>> {
        self.socket.get_ref().set_read_timeout(None)?;
        Ok(self.socket)
    }
}

/// Each command is answered before the next is sent, so one sequence number serves all.
pub fn encode(command: &Command) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    protocol::write_command_message(&mut bytes, 0, command, VERSION)?;
    Ok(bytes)
}

/// What mixers show for a client or a stream.
pub fn named() -> Result<Props> {
    let mut props = Props::new();
    for prop in [Prop::ApplicationName, Prop::MediaName] {
        props.set(prop, CString::new(super::NAME)?);
    }
    Ok(props)
}

/// A reply that is empty or a list of numbers.
struct Ignored;

impl CommandReply for Ignored {}

impl protocol::TagStructRead for Ignored {
    fn read(
        reply: &mut protocol::TagStructReader,
        _: u16,
    ) -> Result<Self, protocol::ProtocolError> {
        while reply.has_data_left()? {
            reply.read_u32()?;
        }
        Ok(Self)
    }
}

impl protocol::TagStructWrite for Ignored {
    fn write(
        &self,
        _: &mut protocol::TagStructWriter,
        _: u16,
    ) -> Result<(), protocol::ProtocolError> {
        Ok(())
    }
}
