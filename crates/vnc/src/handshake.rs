//! Agreeing on a version, and logging in.

use des::{
    Des,
    cipher::{BlockEncrypt, KeyInit},
};

use crate::{
    Error,
    wire::{Socket, Wire},
};

const NO_LOGIN: u8 = 1;
const PASSWORD: u8 = 2;
const LONGEST_REASON: u32 = 1000;

pub async fn log_in<S: Socket>(wire: &mut Wire<S>, password: Option<&str>) -> Result<(), Error> {
    let greeting = wire.bytes(12).await.map_err(|_| Error::Unreachable)?;
    let minor = match greeting.strip_prefix(b"RFB ").ok_or(Error::NotVnc)? {
        b"003.007\n" => 7,
        version if version < b"003.007\n".as_slice() => 3,
        _ => 8,
    };
    wire.socket.send(format!("RFB 003.00{minor}\n").as_bytes());

    // In 3.3 the server chooses. Later it offers a list.
    let offered = match minor {
        3 => Vec::from_iter(Some(wire.number(4).await? as u8).filter(|&login| login != 0)),
        _ => {
            let count = wire.number(1).await?;
            wire.bytes(count as usize).await?
        }
    };
    if offered.is_empty() {
        return Err(refusal(wire).await);
    }
    let login = [NO_LOGIN, PASSWORD].into_iter().find(|login| offered.contains(login));
    let password = match login.ok_or(Error::UnknownLogin)? {
        PASSWORD => Some(password.ok_or(Error::PasswordNeeded)?),
        _ => None,
    };
    if minor != 3 {
        wire.socket.send(login.as_slice());
    }
    match password {
        Some(password) => {
            let challenge = wire.bytes(16).await?;
            wire.socket.send(&respond(challenge, password));
            if wire.number(4).await? == 0 { Ok(()) } else { Err(Error::WrongPassword) }
        }
        None if minor == 8 && wire.number(4).await? != 0 => Err(refusal(wire).await),
        None => Ok(()),
    }
}

async fn refusal<S: Socket>(wire: &mut Wire<S>) -> Error {
    let reason = async {
        let length = wire.number(4).await?.min(LONGEST_REASON);
        wire.bytes(length as usize).await
    };
    reason
        .await
        .map_or(Error::Closed, |reason| Error::Refused(String::from_utf8_lossy(&reason).into()))
}

/// The key is the password's first eight bytes, each with its bits reversed.
fn respond(mut challenge: Vec<u8>, password: &str) -> Vec<u8> {
    let mut key = [0; 8];
    for (slot, byte) in key.iter_mut().zip(password.bytes()) {
        *slot = byte.reverse_bits();
    }
    let cipher = Des::new(&key.into());
    for block in challenge.chunks_exact_mut(8) {
        cipher.encrypt_block(block.into());
    }
    challenge
}
