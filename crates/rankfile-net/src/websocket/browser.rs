//! The browser's WebSocket. Its callbacks fill a queue, also while the tab is hidden, until the relay drops the client
//! for its silence.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use js_sys::{ArrayBuffer, Uint8Array};
use send_wrapper::SendWrapper;
use wasm_bindgen::prelude::*;
use web_sys::{BinaryType, CloseEvent, MessageEvent, WebSocket};

pub(super) struct Url(SendWrapper<web_sys::Url>);

impl Url {
    pub fn parse(text: &str) -> Result<Self, String> {
        let url = web_sys::Url::new(text).map_err(|_| "it is no URL: write it as in ws://127.0.0.1:7000/lobby")?;
        Ok(Self(SendWrapper::new(url)))
    }

    pub fn scheme(&self) -> String {
        self.0.protocol().trim_end_matches(':').into()
    }

    pub fn path(&self) -> String {
        self.0.pathname()
    }
}

/// JavaScript's objects stay on their thread, which the wrapper checks.
pub(super) struct Connection(SendWrapper<Socket>);

struct Socket {
    socket: WebSocket,
    queues: Rc<RefCell<Queues>>,
    _callbacks: [Closure<dyn Fn(JsValue)>; 3],
}

#[derive(Default)]
struct Queues {
    /// What was sent before the socket was open.
    unsent: Vec<Vec<u8>>,
    received: VecDeque<Result<Vec<u8>, String>>,
}

impl Connection {
    pub fn open(url: &Url) -> Result<Self, String> {
        let socket = WebSocket::new(&url.0.href())
            .map_err(|_| "the browser refuses the address: a page on https:// can only use wss://")?;
        socket.set_binary_type(BinaryType::Arraybuffer);
        let queues = Rc::<RefCell<Queues>>::default();
        let callback = |handle: fn(&WebSocket, &mut Queues, JsValue)| {
            let (socket, queues) = (socket.clone(), queues.clone());
            Closure::<dyn Fn(JsValue)>::new(move |event| handle(&socket, &mut queues.borrow_mut(), event))
        };
        let on_open = callback(|socket, queues, _| {
            for message in queues.unsent.drain(..) {
                _ = socket.send_with_u8_array(&message);
            }
        });
        let on_message = callback(|_, queues, event| {
            if let Ok(buffer) = event.unchecked_into::<MessageEvent>().data().dyn_into::<ArrayBuffer>() {
                queues.received.push_back(Ok(Uint8Array::new(&buffer).to_vec()));
            }
        });
        // An error is always followed by this, and browsers tell a page no more.
        let on_close = callback(|_, queues, event| {
            let code = event.unchecked_into::<CloseEvent>().code();
            queues
                .received
                .push_back(Err(format!("the connection was closed (code {code})")));
        });
        socket.set_onopen(Some(on_open.as_ref().unchecked_ref()));
        socket.set_onmessage(Some(on_message.as_ref().unchecked_ref()));
        socket.set_onclose(Some(on_close.as_ref().unchecked_ref()));
        Ok(Self(SendWrapper::new(Socket {
            socket,
            queues,
            _callbacks: [on_open, on_message, on_close],
        })))
    }

    pub fn send(&self, message: Vec<u8>) {
        match self.0.socket.ready_state() {
            WebSocket::CONNECTING => self.0.queues.borrow_mut().unsent.push(message),
            WebSocket::OPEN => _ = self.0.socket.send_with_u8_array(&message),
            _ => {}
        }
    }

    pub fn receive(&mut self) -> Result<Option<Vec<u8>>, String> {
        self.0.queues.borrow_mut().received.pop_front().transpose()
    }

    pub fn close(&mut self) {
        _ = self.0.socket.close();
    }
}

/// The browser must not call what has been dropped.
impl Drop for Socket {
    fn drop(&mut self) {
        self.socket.set_onopen(None);
        self.socket.set_onmessage(None);
        self.socket.set_onclose(None);
        _ = self.socket.close();
    }
}
