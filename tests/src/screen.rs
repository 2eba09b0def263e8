//! A private X server, with a window for the editor to open in.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use x11rb::connection::Connection;
use x11rb::protocol::xproto::{ConnectionExt, ImageFormat, WindowClass};
use x11rb::rust_connection::RustConnection;

/// Room for the largest editor, or the usual one at twice the scale.
const PIXELS: [u16; 2] = [2048, 1280];

pub struct Screen {
    server: Child,
    display: String,
    connection: RustConnection,
    root: u32,
}

impl Screen {
    /// Starts Xvfb with more `options`, and makes it this process's display.
    ///
    /// # Safety
    ///
    /// It sets environment variables, so no other thread may be running.
    pub unsafe fn start(options: &[&str]) -> Self {
        let screen = Self::apart(options);
        for (name, value) in screen.environment() {
            // SAFETY: the caller's promise.
            unsafe { std::env::set_var(name, value) };
        }
        screen
    }

    /// The same, for other programs alone.
    pub fn apart(options: &[&str]) -> Self {
        let mut command = Command::new("Xvfb");
        command.args(["-displayfd", "1", "-nolisten", "tcp", "-screen", "0"]);
        command.arg(format!("{}x{}x24", PIXELS[0], PIXELS[1])).args(options);
        let mut server = command.stdout(Stdio::piped()).spawn().expect("Xvfb is installed");
        let mut number = String::new();
        BufReader::new(server.stdout.as_mut().unwrap()).read_line(&mut number).unwrap();
        let display = format!(":{}", number.trim());
        let (connection, screen) = x11rb::connect(Some(&display)).unwrap();
        Self { server, display, root: connection.setup().roots[screen].root, connection }
    }

    /// What makes a program draw here.
    pub fn environment(&self) -> [(&str, &str); 2] {
        [("DISPLAY", &self.display), ("LIBGL_ALWAYS_SOFTWARE", "1")]
    }

    /// A new window that fills the screen.
    pub fn window(&self) -> u32 {
        let (x, [width, height]) = (&self.connection, PIXELS);
        let (window, class) = (x.generate_id().unwrap(), WindowClass::INPUT_OUTPUT);
        x.create_window(
            0,
            window,
            self.root,
            0,
            0,
            width,
            height,
            0,
            class,
            0,
            &Default::default(),
        )
        .unwrap();
        x.map_window(window).unwrap().check().unwrap();
        window
    }

    pub fn destroy(&self, window: u32) {
        self.connection.destroy_window(window).unwrap().check().unwrap();
    }

    /// How many windows are open inside `window`.
    pub fn children(&self, window: u32) -> usize {
        self.connection.query_tree(window).unwrap().reply().unwrap().children.len()
    }

    /// The red, green and blue of each pixel in the top left corner, row by row.
    pub fn pixels(&self, [width, height]: [u32; 2]) -> Vec<[u8; 3]> {
        let (format, width, height) = (ImageFormat::Z_PIXMAP, width as u16, height as u16);
        let image = self.connection.get_image(format, self.root, 0, 0, width, height, u32::MAX);
        let data = image.unwrap().reply().unwrap().data;
        data.as_chunks().0.iter().map(|&[blue, green, red, _]| [red, green, blue]).collect()
    }

    /// Whether the window with the focus has this title. It takes a window manager.
    pub fn shows(&self, title: &str) -> bool {
        let mut xdotool = Command::new("xdotool");
        xdotool.envs(self.environment()).args(["getactivewindow", "getwindowname"]);
        xdotool.output().unwrap().stdout.trim_ascii() == title.as_bytes()
    }

    /// Works the real pointer and keyboard, with these space-separated arguments of xdotool.
    pub fn hand(&self, arguments: &str) {
        let mut xdotool = Command::new("xdotool");
        xdotool.envs(self.environment()).args(arguments.split(' ')).stdout(Stdio::null());
        assert!(xdotool.status().unwrap().success(), "{arguments}");
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        // Not killed outright, so that it removes its socket.
        let _ = Command::new("kill").arg(self.server.id().to_string()).status();
        let _ = self.server.wait();
    }
}
