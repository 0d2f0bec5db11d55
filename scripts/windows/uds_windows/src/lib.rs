//! Stands in for Unix sockets under Wine, which has none. A socket's file holds a loopback port.

use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::ops::Deref;
use std::os::windows::io::{AsSocket, BorrowedSocket};
use std::path::{Path, PathBuf};
use std::{fs, io};

#[derive(Debug)]
pub struct UnixListener(TcpListener);

#[derive(Debug)]
pub struct UnixStream(TcpStream, SocketAddr);

/// The path that a stream was connected to, if any.
#[derive(Debug, Clone, Default)]
pub struct SocketAddr(Option<PathBuf>);

impl SocketAddr {
    pub fn as_pathname(&self) -> Option<&Path> {
        self.0.as_deref()
    }
}

impl UnixListener {
    pub fn bind(path: impl AsRef<Path>) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let port = listener.local_addr()?.port().to_string();
        io::Write::write_all(&mut fs::File::create_new(path)?, port.as_bytes())?;
        Ok(Self(listener))
    }

    pub fn accept(&self) -> io::Result<(UnixStream, SocketAddr)> {
        self.0.accept().map(|(stream, _)| (UnixStream::unnamed(stream), SocketAddr::default()))
    }

    pub fn incoming(&self) -> impl Iterator<Item = io::Result<UnixStream>> {
        self.0.incoming().map(|stream| stream.map(UnixStream::unnamed))
    }
}

impl UnixStream {
    fn unnamed(stream: TcpStream) -> Self {
        Self(stream, SocketAddr::default())
    }

    pub fn peer_addr(&self) -> io::Result<SocketAddr> {
        Ok(self.1.clone())
    }

    pub fn connect(path: impl AsRef<Path>) -> io::Result<Self> {
        let port: u16 = fs::read_to_string(&path)?.parse().map_err(io::Error::other)?;
        let stream = TcpStream::connect((Ipv4Addr::LOCALHOST, port))?;
        Ok(Self(stream, SocketAddr(Some(path.as_ref().into()))))
    }

    pub fn pair() -> io::Result<(Self, Self)> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let first = TcpStream::connect(listener.local_addr()?)?;
        Ok((Self::unnamed(first), Self::unnamed(listener.accept()?.0)))
    }

    pub fn try_clone(&self) -> io::Result<Self> {
        Ok(Self(self.0.try_clone()?, self.1.clone()))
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
