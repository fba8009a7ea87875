// The canvases: the participant's screen with live gaze, the validation plot and the head.
"use strict";

const EYE_COLOURS = { left: "#2f6bff", right: "#ffaa28" };
const TRAIL_S = 1.2;
const pictures = new Map();
let trail = [];

function disc(pen, x, y, radius, fill, line) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  if (fill) { pen.fillStyle = fill; pen.fill(); }
  if (line) { pen.strokeStyle = line; pen.stroke(); }
}

function path(pen, points, colour) {
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x, y);
  pen.strokeStyle = colour;
  pen.stroke();
}

// A pen that takes the participant's screen pixels, whatever the canvas's own size.
function screenPen(canvas, session, width, paper) {
  const height = Math.round(width * session.height_px / session.width_px);
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const pen = canvas.getContext("2d"), zoom = width / session.width_px;
  pen.setTransform(zoom, 0, 0, zoom, 0, 0);
  Object.assign(pen, { fillStyle: paper, textAlign: "center", lineJoin: "round", lineWidth: 3 / zoom });
  pen.fillRect(0, 0, session.width_px, session.height_px);
  return pen;
}

function picture(number, onload) {
  if (!pictures.has(number)) {
    pictures.set(number, Object.assign(new Image(), { onload, src: `/picture/${number}${location.search}` }));
    if (pictures.size > 6) pictures.delete(pictures.keys().next().value);
  }
  return pictures.get(number);
}

function drawPoints(pen, points, session, ink, size) {
  for (const point of points) {
    const target = [point.target_x_px, point.target_y_px];
    pen.globalAlpha = 0.4;
    disc(pen, ...target, session.worst_deg * session.px_per_deg, null, point.accuracy_deg === null ? "#ff3020" : ink);
    pen.globalAlpha = 1;
    disc(pen, ...target, size / 2, ink);
    if (point.accuracy_deg === null) continue;
    path(pen, [target, [point.gaze_x_px, point.gaze_y_px]], EYE_COLOURS[point.eye]);
    disc(pen, point.gaze_x_px, point.gaze_y_px, size, EYE_COLOURS[point.eye]);
  }
}

function drawText(pen, text, session) {
  const size = session.height_px / 28, lines = text.trim().split("\n");
  pen.font = `${size}px system-ui, sans-serif`;
  lines.forEach((line, row) => {
    const y = session.height_px / 2 + (row - lines.length / 2 + 0.75) * 1.35 * size;
    pen.fillText(line, session.width_px / 2, y, 0.94 * session.width_px);
  });
}

function drawStage(canvas, state, redraw) {
  const { session, scene = {} } = state;
  const pen = screenPen(canvas, session, 1280, `rgb(${session.background})`);
  const ink = session.background.reduce((a, b) => a + b) > 300 ? "#000" : "#eee";
  pen.fillStyle = ink;
  if (scene.kind === "Pictures") {
    for (const panel of [scene.panel, scene.input_panel].filter(Boolean)) {
      const image = picture(panel.picture, redraw);
      if (image.naturalWidth) pen.drawImage(image, panel.left_px, panel.top_px, panel.width_px, panel.height_px);
    }
  } else if (scene.kind === "Target") {
    disc(pen, scene.x_px, scene.y_px, 0.3 * session.px_per_deg, "#000", ink);
    disc(pen, scene.x_px, scene.y_px, 0.08 * session.px_per_deg, "#fff");
  } else if (scene.kind === "ValidationPlot") {
    drawPoints(pen, scene.points, session, ink, session.height_px / 110);
  } else if (scene.kind === "Rating") {
    const steps = Array.from({ length: scene.steps }, (_, i) => (i + 1 === scene.chosen ? `[${i + 1}]` : i + 1));
    drawText(pen, `${scene.question}\n\n${steps.join("        ")}`, session);
  } else if (scene.text) {
    drawText(pen, scene.text, session);
  }
  if (state.verdict) return;
  path(pen, trail.map((it) => it.gaze), "#ff2d87aa");
  if (state.gaze) disc(pen, ...state.gaze, 0.5 * session.px_per_deg, "#ff2d8777", "#fff");
}

function followGaze(state) {
  trail = trail.filter((it) => it.time > state.time_s - TRAIL_S);
  if (state.gaze) trail.push({ time: state.time_s, gaze: state.gaze });
}

function drawValidation(canvas, validation, session) {
  const pen = screenPen(canvas, session, 720, "#0e1218");
  // A margin, since an error at a corner target can lie off the screen.
  pen.transform(0.86, 0, 0, 0.86, 0.07 * session.width_px, 0.07 * session.height_px);
  drawPoints(pen, validation.points, session, "#93a1b5", session.width_px / 110);
}

function drawHead(canvas, head, good) {
  const pen = canvas.getContext("2d"), { width, height } = canvas;
  pen.clearRect(0, 0, width, height);
  Object.assign(pen, { lineWidth: 3, strokeStyle: "#3a4658" });
  pen.strokeRect(0.2 * width, 0.2 * height, 0.6 * width, 0.6 * height);
  if (!head || head.x === null || head.y === null) return;
  const within = (value) => Math.min(1, Math.max(0, value));
  const x = within(head.x) * width, y = within(head.y) * height;
  disc(pen, x, y, 46, good ? "#4cc38a" : "#ff7268");
  disc(pen, x - 18, y - 8, 9, head.left_seen && "#0e1218", "#0e1218");
  disc(pen, x + 18, y - 8, 9, head.right_seen && "#0e1218", "#0e1218");
}
