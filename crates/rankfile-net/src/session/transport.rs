//! What carries a session's messages.

/// A way to reach one room of one relay. A connection delivers whole messages, in order and without loss, until it
/// ends. No method may block.
pub trait Transport: Send + 'static {
    /// Begins a new connection. The session has closed any earlier one.
    fn connect(&mut self);

    /// Sends a message, once the connection is open. A failure shows in [`receive`](Self::receive).
    fn send(&mut self, message: Vec<u8>);

    /// The next message, or `None` if none has come.
    ///
    /// # Errors
    /// With the cause in words, once the connection has failed or ended and all its messages have been taken.
    fn receive(&mut self) -> Result<Option<Vec<u8>>, String>;

    /// Ends the connection, after what has been sent.
    fn close(&mut self);
}
