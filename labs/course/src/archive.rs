//! A zip archive that anyone may have made. Its word is not taken for its names or its sizes.

use std::fs::File;
use std::io::{self, Read};

use flate2::read::DeflateDecoder;
use rawzip::{CompressionMethod, FileReader, ZipArchive, ZipArchiveEntryWayfinder, ZipFileHeaderRecord};

use crate::code::is_junk;

/// A name is cut off after this many folders. That is deeper than anyone looks.
const MOST_FOLDERS: usize = 64;
/// Characters in one part of a name, as on a disk.
const LONGEST_NAME: usize = 255;

pub(crate) struct Archive {
    zip: ZipArchive<FileReader>,
    /// In order of their names, so that what is in a folder lies together. Two may have one name.
    pub entries: Vec<Entry>,
}

pub(crate) struct Entry {
    /// With `/` between its parts, and at the end of a folder's.
    pub name: Box<str>,
    pub is_link: bool,
    is_encrypted: bool,
    method: CompressionMethod,
    place: ZipArchiveEntryWayfinder,
}

impl Archive {
    /// Reads the list of its files. `spend` is told how many bytes each will take, and may refuse.
    pub(crate) fn new(file: File, mut spend: impl FnMut(usize) -> io::Result<()>) -> io::Result<Archive> {
        let damaged = |_| io::Error::other("it is not a zip archive, or is damaged");
        let mut buffer = vec![0; rawzip::MAX_CENTRAL_DIRECTORY_RECORD_SIZE];
        let zip = ZipArchive::from_file(file, &mut buffer).map_err(damaged)?;
        let (mut records, mut entries) = (zip.entries(&mut buffer), Vec::<Entry>::new());
        while let Some(record) = records.next_entry().map_err(damaged)? {
            let entry = Entry::new(&record);
            let is_same_folder =
                entry.name.ends_with('/') && entries.last().is_some_and(|last| last.name == entry.name);
            if !entry.name.is_empty() && !is_same_folder {
                spend(size_of::<Entry>() + entry.name.len())?;
                entries.push(entry);
            }
        }
        entries.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(Archive { zip, entries })
    }

    pub(crate) fn reader(&self, index: usize) -> io::Result<Box<dyn Read + '_>> {
        let entry = &self.entries[index];
        let file = self.zip.get_entry(entry.place).map_err(io::Error::other)?;
        match entry.method {
            _ if entry.is_encrypted => Err(io::Error::other("it needs a password")),
            CompressionMethod::STORE => Ok(Box::new(file.verifying_reader(file.reader()))),
            CompressionMethod::DEFLATE => Ok(Box::new(file.verifying_reader(DeflateDecoder::new(file.reader())))),
            _ => Err(io::Error::other("it is packed in a way that do10 cannot undo")),
        }
    }
}

impl Entry {
    fn new(record: &ZipFileHeaderRecord) -> Entry {
        let path = record.file_path();
        let written = String::from_utf8_lossy(path.as_bytes());
        let (mut name, mut is_folder) = (String::new(), written.ends_with(['/', '\\']));
        for (depth, part) in written.split(['/', '\\']).filter(|part| !["", ".", ".."].contains(part)).enumerate() {
            // Of what is passed over, only the folder stays, to show that something was handed in.
            if is_junk(part) || depth == MOST_FOLDERS {
                is_folder = true;
                break;
            }
            name.extend(part.chars().take(LONGEST_NAME).chain(['/']));
        }
        if !is_folder {
            name.pop();
        }
        Entry {
            name: name.into(),
            is_link: record.mode().is_symlink(),
            is_encrypted: record.flags().is_encrypted(),
            method: record.compression_method(),
            place: record.wayfinder(),
        }
    }
}
