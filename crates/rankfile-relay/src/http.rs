//! The port: a WebSocket request goes to the room that its path names, and any other to the health check or the files.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::{FromRequestParts, Path, Request, State, WebSocketUpgrade};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Extension, Router};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use rankfile_net::room::MAX_MESSAGE_BYTES;
use rankfile_net::wire::{LONGEST_TIMEOUT, is_valid_name};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};
use tokio::time::timeout;
use tower_http::services::ServeDir;

use crate::rooms::Rooms;
use crate::stream::Impatient;
use crate::{Options, connection};

/// How long a connection that has not become a WebSocket may last.
const LONGEST_DOWNLOAD: Duration = Duration::from_secs(600);
const LONGEST_SHUTDOWN: Duration = Duration::from_millis(1500);
const MAX_HEADER_BYTES: usize = 64 * 1024;

/// A connection's address, and its place among those allowed.
#[derive(Clone)]
struct Peer {
    address: SocketAddr,
    _place: Arc<OwnedSemaphorePermit>,
}

pub(crate) async fn serve(listener: TcpListener, options: Options, mut stop: oneshot::Receiver<()>) {
    let places = Arc::new(Semaphore::new(options.connections.min(Semaphore::MAX_PERMITS)));
    let patience = options.limits.timeout.min(LONGEST_TIMEOUT);
    let rooms = Arc::new(Rooms::new(options));
    let router = Router::new()
        .route("/{room}", get(enter_room))
        .fallback(serve_page)
        .with_state(rooms.clone());
    loop {
        let accepted = tokio::select! {
            accepted = listener.accept() => accepted,
            _ = &mut stop => break,
        };
        match accepted {
            Ok((stream, address)) => match places.clone().try_acquire_owned() {
                Ok(place) => {
                    let _place = Arc::new(place);
                    let router = router.clone().layer(Extension(Peer { address, _place }));
                    tokio::spawn(serve_connection(stream, router, patience));
                }
                Err(_) => tracing::debug!(%address, "turned away: the relay has its limit of connections"),
            },
            Err(error) => {
                // Most likely the process has no file descriptor left, until some connection ends.
                tracing::warn!("cannot accept a connection: {error}");
                tokio::time::sleep(Duration::from_millis(100)).await;
            }
        }
    }
    drop(listener);
    _ = timeout(LONGEST_SHUTDOWN, rooms.close()).await;
    tracing::info!("shut down");
}

async fn serve_connection(stream: TcpStream, router: Router, patience: Duration) {
    // A tick must not wait for the next to fill a packet.
    _ = stream.set_nodelay(true);
    let connection = hyper::server::conn::http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(patience)
        .max_buf_size(MAX_HEADER_BYTES)
        .serve_connection(
            TokioIo::new(Impatient::new(stream, patience)),
            TowerToHyperService::new(router),
        )
        .with_upgrades();
    if let Ok(Err(error)) = timeout(LONGEST_DOWNLOAD, connection).await {
        tracing::debug!("a request failed: {error}");
    }
}

async fn enter_room(State(rooms): State<Arc<Rooms>>, Extension(peer): Extension<Peer>, request: Request) -> Response {
    if !request.headers().contains_key(header::SEC_WEBSOCKET_KEY) {
        return serve_page(State(rooms), request).await;
    }
    let (mut parts, _) = request.into_parts();
    let name = match Path::<String>::from_request_parts(&mut parts, &()).await {
        Ok(Path(name)) if is_valid_name(&name) && !name.contains('/') => name,
        _ => return no_such_room(),
    };
    match WebSocketUpgrade::from_request_parts(&mut parts, &()).await {
        Ok(upgrade) => upgrade
            .max_message_size(MAX_MESSAGE_BYTES)
            .max_frame_size(MAX_MESSAGE_BYTES)
            // The library clears this buffer for every read, and most messages have a few bytes.
            .read_buffer_size(2048)
            .on_upgrade(move |socket| async move {
                connection::serve(socket, &rooms, name, peer.address).await;
                drop(peer);
            }),
        Err(rejection) => rejection.into_response(),
    }
}

fn no_such_room() -> Response {
    let advice = "name a room in the path, as in /lobby: 1 to 64 bytes, with no slash or control character\n";
    (StatusCode::BAD_REQUEST, advice).into_response()
}

async fn serve_page(State(rooms): State<Arc<Rooms>>, request: Request) -> Response {
    if request.headers().contains_key(header::SEC_WEBSOCKET_KEY) {
        return no_such_room();
    }
    if request.uri().path() == "/health" {
        return "ok\n".into_response();
    }
    let Some(folder) = &rooms.options.files else {
        return (StatusCode::NOT_FOUND, "this relay serves no files\n").into_response();
    };
    match ServeDir::new(folder).try_call(request).await {
        Ok(response) => response.into_response(),
        Err(_) => StatusCode::NOT_FOUND.into_response(),
    }
}
