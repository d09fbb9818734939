//! Installing an agent that comes as a zip, a tar or a bare program.

use std::env::consts::EXE_EXTENSION;
use std::fs::{self, File};
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::{Component, Path, PathBuf};

use tokio_util::sync::CancellationToken;

use super::download::download;
use super::index::Distribution;
use crate::agents::jobs::{Job, cancelled};
use crate::{Error, Result};

const MAX_DOWNLOAD_BYTES: u64 = 1 << 30;
const MAX_UNPACKED_BYTES: u64 = 4 << 30;
/// How ELF, Mach-O and Windows programs, and scripts, begin.
const PROGRAM_MARKS: &[&[u8]] = &[b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"MZ", b"#!"];

/// Returns the program's path.
pub(super) async fn install(
    network: &tiller_models::Network,
    distribution: &Distribution,
    folder: &Path,
    job: &Job,
) -> Result<PathBuf> {
    let command = PathBuf::from(distribution.cmd.replace('\\', "/"));
    let stays_inside = command.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
    if !stays_inside || command.file_name().is_none() {
        return Err(Error::Failed(format!("Its command \"{}\" is not a file in its archive.", distribution.cmd)));
    }
    let mut file = tempfile::tempfile_in(folder).map_err(|error| Error::io("write to", folder, error))?;
    let report = |done, total| job.report("Downloading", done, total);
    let sha256 = job.run(download(network, &distribution.source, MAX_DOWNLOAD_BYTES, &mut file, report)).await?;
    if distribution.sha256.as_ref().is_some_and(|expected| !expected.trim().eq_ignore_ascii_case(&sha256)) {
        return Err(Error::Failed("The download does not match the registry's checksum.".into()));
    }
    job.report("Unpacking", 0, None);
    let folder = folder.to_owned();
    let cancel = job.cancel.clone();
    let unpacking = tokio::task::spawn_blocking(move || {
        let program = folder.join(&command).components().collect::<PathBuf>();
        // Windows runs a program only by its extension, which the registry may leave out.
        let is_whole = program.extension().is_some_and(|it| it.eq_ignore_ascii_case(EXE_EXTENSION));
        let whole = if is_whole { program.clone() } else { program.with_added_extension(EXE_EXTENSION) };
        unpack(file, &folder, &whole, cancel)?;
        let program = if whole.is_file() { whole } else { program };
        let real = program.canonicalize().ok().filter(|real| real.is_file());
        if !real.zip(folder.canonicalize().ok()).is_some_and(|(real, folder)| real.starts_with(folder)) {
            return Err(io::Error::other(format!("it has no {}", command.display())));
        }
        #[cfg(unix)]
        fs::set_permissions(&program, std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
        Ok(program)
    });
    match unpacking.await? {
        _ if job.cancel.is_cancelled() => Err(cancelled()),
        result => result.map_err(|error| Error::Failed(format!("The archive cannot be used: {error}."))),
    }
}

/// By content, since an address need not end in the archive's type. Both libraries keep entries inside `folder`.
fn unpack(mut file: File, folder: &Path, program: &Path, cancel: CancellationToken) -> io::Result<()> {
    let mut start = Vec::new();
    file.rewind()?;
    (&file).take(512).read_to_end(&mut start)?;
    file.rewind()?;
    let file = BufReader::new(file);
    if start.starts_with(b"PK") {
        let mut zip = zip::ZipArchive::new(Watched::new(file, cancel))?;
        if zip.decompressed_size().is_some_and(|size| size > MAX_UNPACKED_BYTES.into()) {
            return Err(too_large());
        }
        return Ok(zip.extract(folder)?);
    }
    let tar: Box<dyn Read> = match start.as_slice() {
        [0x1f, 0x8b, ..] => Box::new(flate2::bufread::MultiGzDecoder::new(file)),
        [b'B', b'Z', b'h', ..] => Box::new(bzip2::bufread::MultiBzDecoder::new(file)),
        _ if start.get(257..262) == Some(b"ustar") => Box::new(file),
        _ if PROGRAM_MARKS.iter().any(|mark| start.starts_with(mark)) => {
            fs::create_dir_all(program.parent().unwrap_or(folder))?;
            return io::copy(&mut Watched::new(file, cancel), &mut File::create(program)?).map(drop);
        }
        _ => return Err(io::Error::other("it is not a zip, a gzip or bzip2 tar, or a program")),
    };
    let mut archive = tar::Archive::new(Watched::new(tar, cancel));
    archive.unpack(folder)?;
    // The compressed stream's checksum comes after the tar's end.
    io::copy(&mut archive.into_inner(), &mut io::sink()).map(drop)
}

/// A reader that stops at the size limit, or on a cancel.
struct Watched<R> {
    inner: R,
    cancel: CancellationToken,
    read: u64,
}

impl<R> Watched<R> {
    fn new(inner: R, cancel: CancellationToken) -> Self {
        Self { inner, cancel, read: 0 }
    }
}

impl<R: Read> Read for Watched<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.cancel.is_cancelled() {
            return Err(io::Error::other("it was cancelled"));
        }
        let length = self.inner.read(buffer)?;
        self.read += length as u64;
        if self.read > MAX_UNPACKED_BYTES { Err(too_large()) } else { Ok(length) }
    }
}

impl<R: Seek> Seek for Watched<R> {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.inner.seek(position)
    }
}

fn too_large() -> io::Error {
    io::Error::other(format!("it unpacks to more than {} GiB", MAX_UNPACKED_BYTES >> 30))
}
