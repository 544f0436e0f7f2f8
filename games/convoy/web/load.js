// Downloads the game with a progress bar, and joins a room of the relay that served this page.
import init, { play } from "./convoy.js";

const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
const label = /** @type {HTMLLabelElement} */ (document.querySelector("label"));
const bar = /** @type {HTMLProgressElement} */ (document.querySelector("progress"));

/**
 * @param {string} file
 * @returns {Promise<ArrayBuffer>}
 */
async function download(file) {
  const response = await fetch(file);
  if (!response.ok || !response.body) {
    throw new Error(`${file} answers ${response.status}`);
  }
  // Behind a proxy that compresses, the size is unknown, and the bar only shows that it is busy.
  const size = Number(response.headers.get("Content-Length"));
  let received = 0;
  const counter = new TransformStream({
    transform(chunk, output) {
      received += chunk.length;
      if (size > 0) {
        bar.value = received / size;
      }
      output.enqueue(chunk);
    },
  });
  return new Response(response.body.pipeThrough(counter)).arrayBuffer();
}

try {
  const query = new URLSearchParams(location.search);
  const room = new URL(`./${encodeURIComponent(query.get("room") || "convoy")}`, location.href);
  room.protocol = room.protocol.replace("http", "ws");
  // Browsers do not send the fragment, so it stays out of servers' logs.
  const secret = new URLSearchParams(location.hash.slice(1)).get("secret") ?? "";
  if (query.has("secret")) {
    throw new Error("servers log what follows the ?, so give the secret at the end, as #secret=TEXT");
  }
  const ticks = Number(query.get("ticks")) || undefined;

  await init({ module_or_path: await download("convoy_bg.wasm") });
  await play(canvas, room.href, query.get("name") ?? "", secret, ticks);
  label.remove();
  canvas.focus();
} catch (error) {
  label.textContent = `Convoy cannot start: ${error}`;
  console.error(label.textContent);
}
