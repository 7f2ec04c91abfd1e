//! The `lookaside` command, in Node. `embed/system.js` makes the system calls.

use std::io::{self, ErrorKind};
use std::path::Path;

use lookaside::host::{Entry, Host, Kind, Stream};
use lookaside_core::batch::Hire;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "./system.js")]
extern "C" {
    type SystemError;
    #[wasm_bindgen(method, getter)]
    fn code(this: &SystemError) -> Option<String>;
    #[wasm_bindgen(method, getter)]
    fn message(this: &SystemError) -> String;

    #[wasm_bindgen(catch)]
    fn read(path: Option<&str>, most: usize) -> Result<Vec<u8>, JsValue>;
    #[wasm_bindgen(catch)]
    fn kind(path: &str) -> Result<String, JsValue>;
    #[wasm_bindgen(catch)]
    fn list(folder: &str) -> Result<Vec<String>, JsValue>;
    #[wasm_bindgen(catch)]
    fn write(descriptor: u8, text: &str) -> Result<(), JsValue>;
    fn status(line: &str);
}

/// Takes the words after the program's name, and gives the exit code.
#[wasm_bindgen]
pub fn command(words: Vec<String>) -> u8 {
    std::panic::set_hook(Box::new(|panic| drop(Node.write(Stream::Error, &format!("{panic}\n")))));
    lookaside::main(words.into_iter().map(Into::into), &Node)
}

struct Node;

impl Host for Node {
    fn read(&self, path: Option<&Path>, most: usize) -> io::Result<Vec<u8>> {
        read(path.map(Path::to_string_lossy).as_deref(), most).map_err(io_error)
    }

    fn kind(&self, path: &Path) -> io::Result<Kind> {
        Ok(match kind(&path.to_string_lossy()).map_err(io_error)?.as_str() {
            "file" => Kind::File,
            "folder" => Kind::Folder,
            _ => Kind::Other,
        })
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<Entry>> {
        let entry =
            |name: String| Entry { name: name.trim_end_matches('/').into(), is_folder: name.ends_with('/') };
        Ok(list(&folder.to_string_lossy()).map_err(io_error)?.into_iter().map(entry).collect())
    }

    fn write(&self, stream: Stream, text: &str) -> io::Result<()> {
        write(stream as u8, text).map_err(io_error)
    }

    fn workers(&self) -> Hire {
        lookaside_workers::hire
    }

    fn progress(&self, done: u64, total: u64, unit: &str) {
        status(&if done < total { format!("{done}/{total} {unit}") } else { String::new() });
    }
}

fn io_error(thrown: JsValue) -> io::Error {
    let error: SystemError = thrown.unchecked_into();
    let kind = match error.code().as_deref() {
        Some("ENOENT") => ErrorKind::NotFound,
        Some("ENOTDIR") => ErrorKind::NotADirectory,
        Some("EISDIR") => ErrorKind::IsADirectory,
        Some("EACCES" | "EPERM") => ErrorKind::PermissionDenied,
        Some("ENOSPC") => ErrorKind::StorageFull,
        Some("EPIPE") => ErrorKind::BrokenPipe,
        _ => ErrorKind::Other,
    };
    io::Error::new(kind, error.message())
}
