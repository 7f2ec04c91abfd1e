//! A memcached process of one test's own.

use std::io::{BufRead, BufReader, Write};
use std::net::{Ipv4Addr, TcpStream};
use std::os::unix::fs::MetadataExt;
use std::process::{Child, Command};
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;
use std::{fs, thread};

pub(crate) struct Memcached {
    connection: BufReader<TcpStream>,
    _process: Process,
}

struct Process(Child);

impl Drop for Process {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).ok();
    }
}

impl Memcached {
    pub(crate) fn start() -> Memcached {
        static STARTED: AtomicU32 = AtomicU32::new(0);
        let name = format!("memcached-{}-{}", std::process::id(), STARTED.fetch_add(1, Ordering::Relaxed));
        let port_file = std::env::temp_dir().join(name);
        fs::write(&port_file, "").unwrap();
        let is_root = fs::metadata(&port_file).unwrap().uid() == 0;

        // Given port -1 it takes a free one and writes it down, so no other process can be in the way.
        let mut command = Command::new("memcached");
        command.args(["-l", "127.0.0.1", "-p", "-1", "-U", "0", "-t", "1"]);
        command
            .args(if is_root { &["-u", "root"][..] } else { &[] })
            .env("MEMCACHED_PORT_FILENAME", &port_file);
        let mut process =
            Process(command.spawn().expect("these tests need memcached, which `./x test` installs"));
        let port = (0..3_000).find_map(|_| {
            assert_eq!(process.0.try_wait().unwrap(), None, "memcached has ended");
            thread::sleep(Duration::from_millis(10));
            fs::read_to_string(&port_file).ok()?.strip_prefix("TCP INET: ")?.trim().parse::<u16>().ok()
        });
        fs::remove_file(port_file).ok();

        let stream =
            TcpStream::connect((Ipv4Addr::LOCALHOST, port.expect("memcached names its port"))).unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(30))).unwrap();
        Memcached { connection: BufReader::new(stream), _process: process }
    }

    /// Sends a command, and gives the first line of the reply.
    pub(crate) fn ask(&mut self, command: &str) -> String {
        self.connection.get_mut().write_all(format!("{command}\r\n").as_bytes()).unwrap();
        self.next_line()
    }

    pub(crate) fn next_line(&mut self) -> String {
        let mut line = String::new();
        self.connection.read_line(&mut line).unwrap();
        line.trim_end().into()
    }
}
