// The connection, and the controls.
"use strict";

const state = {};
let socket, drawing = false;

function send(command) {
  if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(command));
}

function redraw() {
  if (drawing || !state.session) return;
  drawing = true;
  requestAnimationFrame(() => {
    drawing = false;
    drawStage($("#stage"), state, redraw);
  });
}

function showConnection(text, kind) {
  Object.assign($("#connection"), { textContent: text, className: kind });
  $("main").classList.toggle("offline", kind !== "live");
}

function connect() {
  socket = new WebSocket(`ws://${location.host}/live${location.search}`);
  socket.onopen = () => showConnection("Live", "live");
  socket.onmessage = (message) => {
    const change = JSON.parse(message.data);
    Object.assign(state, change);
    if (!state.session) return;
    if ("time_s" in change) followGaze(state);
    for (const [key, show] of Object.entries(panels)) {
      if (key in ("session" in change ? state : change)) show(state);
    }
    redraw();
  };
  socket.onclose = () => {
    if (state.verdict) return showConnection("Session ended", "ended");
    showConnection("No connection: what you see is out of date", "lost");
    setTimeout(connect, 500);
  };
}

for (const button of document.querySelectorAll("[data-command]")) {
  button.onclick = () => send({ command: button.dataset.command });
}
$("#redo").onclick = () => send({ command: "redo" });
$("#stop").onclick = () => Object.assign($("#confirm"), { returnValue: "" }).showModal();
$("#confirm").onclose = () => $("#confirm").returnValue === "stop" && send({ command: "stop" });
$("#prompt form").onsubmit = (event) => event.preventDefault();
$("#note").onsubmit = (event) => {
  event.preventDefault();
  if (socket.readyState !== WebSocket.OPEN) return;
  send({ command: "note", text: event.target.elements.text.value });
  event.target.reset();
};
document.addEventListener("input", () => send({ command: "typing" }));
// A button that kept the focus would be pressed by a participant's SPACE.
document.addEventListener("click", (event) => event.detail && event.target.closest("button")?.blur());
connect();
