//! Stands in for Unix sockets under Wine, which has none. A socket's file holds a loopback port.

use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::ops::Deref;
use std::os::windows::io::{AsSocket, BorrowedSocket};
use std::path::Path;
use std::{fs, io};

#[derive(Debug)]
pub struct UnixListener(TcpListener);

#[derive(Debug)]
pub struct UnixStream(TcpStream);

impl UnixListener {
    pub fn bind(path: impl AsRef<Path>) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let port = listener.local_addr()?.port().to_string();
        io::Write::write_all(&mut fs::File::create_new(path)?, port.as_bytes())?;
        Ok(Self(listener))
    }

    pub fn accept(&self) -> io::Result<(UnixStream, SocketAddr)> {
        self.0.accept().map(|(stream, address)| (UnixStream(stream), address))
    }

    pub fn incoming(&self) -> impl Iterator<Item = io::Result<UnixStream>> {
        self.0.incoming().map(|stream| stream.map(UnixStream))
    }
}

impl UnixStream {
    pub fn connect(path: impl AsRef<Path>) -> io::Result<Self> {
        let port: u16 = fs::read_to_string(path)?.parse().map_err(io::Error::other)?;
        TcpStream::connect((Ipv4Addr::LOCALHOST, port)).map(Self)
    }

    pub fn pair() -> io::Result<(Self, Self)> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let first = TcpStream::connect(listener.local_addr()?)?;
        Ok((Self(first), Self(listener.accept()?.0)))
    }

    pub fn try_clone(&self) -> io::Result<Self> {
        self.0.try_clone().map(Self)
    }
}

impl Deref for UnixStream {
    type Target = TcpStream;

    fn deref(&self) -> &TcpStream {
        &self.0
    }
}

impl AsSocket for UnixStream {
    fn as_socket(&self) -> BorrowedSocket<'_> {
        self.0.as_socket()
    }
}

macro_rules! read_and_write {
    ($($stream:ty),+) => {$(
        impl io::Read for $stream {
            fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
                (&self.0).read(bytes)
            }
        }

        impl io::Write for $stream {
            fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
                (&self.0).write(bytes)
            }

            fn flush(&mut self) -> io::Result<()> {
                (&self.0).flush()
            }
        }
    )+};
}

read_and_write!(UnixStream, &UnixStream);
