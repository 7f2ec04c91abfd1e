//! The `lookaside` command, on an operating system.

mod threads;

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;
use std::process::ExitCode;
use std::sync::LazyLock;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use lookaside::host::{Entry, Host, Kind, Stream};
use lookaside_core::batch::Hire;

/// A shorter job shows no progress.
const A_WHILE: Duration = Duration::from_millis(300);

struct System {
    bar: LazyLock<ProgressBar>,
}

static SYSTEM: System = System {
    bar: LazyLock::new(|| {
        let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} {msg}, {eta} left");
        ProgressBar::no_length().with_style(style.expect("the template is valid"))
    }),
};

fn main() -> ExitCode {
    lookaside::main(std::env::args_os().skip(1), &SYSTEM).into()
}

impl Host for System {
    fn read(&self, path: Option<&Path>, most: usize) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        match path {
            Some(path) => File::open(path)?.take(most as u64).read_to_end(&mut bytes)?,
            None => io::stdin().take(most as u64).read_to_end(&mut bytes)?,
        };
        Ok(bytes)
    }

    fn kind(&self, path: &Path) -> io::Result<Kind> {
        Ok(match fs::metadata(path)? {
            it if it.is_file() => Kind::File,
            it if it.is_dir() => Kind::Folder,
            _ => Kind::Other,
        })
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<Entry>> {
        let entry =
            |it: fs::DirEntry| Ok(Entry { name: it.file_name().into(), is_folder: it.file_type()?.is_dir() });
        fs::read_dir(folder)?.map(|it| entry(it?)).collect()
    }

    fn write(&self, stream: Stream, text: &str) -> io::Result<()> {
        let stream: &mut dyn Write = match stream {
            Stream::Output => &mut io::stdout(),
            Stream::Error => &mut io::stderr(),
        };
        stream.write_all(text.as_bytes())?;
        stream.flush()
    }

    fn workers(&self) -> Hire {
        threads::hire
    }

    fn progress(&self, done: u64, total: u64, unit: &str) {
        let bar = &self.bar;
        if done == total {
            bar.finish_and_clear();
        } else if bar.elapsed() > A_WHILE {
            bar.update(|state| {
                state.set_len(total);
                state.set_pos(done);
            });
            bar.set_message(unit.to_owned());
        }
    }
}
