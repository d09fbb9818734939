//! The system calls that lead out of a sandbox whatever is mounted.

use std::collections::BTreeMap;

use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};

/// With this bit, x86-64 takes a call from a second table.
const X32: i64 = 0x4000_0000;
const X32_IOCTL: i64 = X32 | 514;
const SOCKET_TYPE: u64 = 0xf;

/// As bubblewrap reads it. A call of another architecture ends the process.
pub(crate) fn filter() -> Result<Vec<u8>, BackendError> {
    let when = |argument, operator, value: i64| {
        SeccompRule::new(vec![SeccompCondition::new(
            argument,
            SeccompCmpArgLen::Dword,
            operator,
            value.unsigned_abs(),
        )?])
    };
    let family = |family: i32| when(0, SeccompCmpOp::Eq, family.into());
    let kind = |kind: i32| when(1, SeccompCmpOp::MaskedEq(SOCKET_TYPE), kind.into());
    let request = |request: libc::Ioctl| when(1, SeccompCmpOp::Eq, request as i64);
    let mut refused = BTreeMap::from([
        // A read-only mount does not stop a connection, and an abstract socket has no path to hide.
        (libc::SYS_socket, vec![family(libc::AF_UNIX)?, family(libc::AF_VSOCK)?]),
        // One of such a pair can still send to any address.
        (libc::SYS_socketpair, vec![kind(libc::SOCK_DGRAM)?, kind(libc::SOCK_RAW)?]),
        // They type into a terminal.
        (libc::SYS_ioctl, vec![request(libc::TIOCSTI)?, request(libc::TIOCLINUX)?]),
        // A ring opens sockets past this filter.
        (libc::SYS_io_uring_setup, Vec::new()),
        // The kernel keeps keys too.
        (libc::SYS_keyctl, Vec::new()),
        (libc::SYS_add_key, Vec::new()),
        (libc::SYS_request_key, Vec::new()),
    ]);
    if cfg!(target_arch = "x86_64") {
        refused.extend(
            refused.clone().into_keys().map(|call| call | X32).chain([X32_IOCTL]).map(|call| (call, Vec::new())),
        );
    }
    let refuse = SeccompAction::Errno(libc::EPERM.unsigned_abs());
    let program: BpfProgram =
        SeccompFilter::new(refused, SeccompAction::Allow, refuse, std::env::consts::ARCH.try_into()?)?.try_into()?;
    Ok(program
        .iter()
        .flat_map(|it| [&it.code.to_ne_bytes()[..], &[it.jt, it.jf], &it.k.to_ne_bytes()].concat())
        .collect())
}
