// Scanpaths and replay. The data is packed by viewer.py; pictures come from the gallery.
const $ = (id) => document.getElementById(id);
const data = JSON.parse($("viewer-data").textContent);
const column = {};
for (const [name, [kind, text]] of Object.entries(data.columns)) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  column[name] = new window[kind](bytes.buffer);
}

const EVERYONE = -1;
const NO_PICTURE = -1;
// In a long trial, only the latest fixations and seconds of gaze stay on the screen.
const MAX_FIXATIONS = 150;
const MAX_TRACE_S = 30;
const [width, height] = data.screen;
const unit = width / 1000;
const canvas = $("stage");
const zoom = 1800 / width;
[canvas.width, canvas.height] = [width * zoom, height * zoom];
const pen = canvas.getContext("2d");
pen.scale(zoom, zoom);
pen.lineJoin = "round";

const trialsOf = new Map();
column.picture.forEach((picture, trial) => {
  if (!(column.seconds[trial] > 0)) return;
  if (!trialsOf.has(picture)) trialsOf.set(picture, []);
  trialsOf.get(picture).push(trial);
});
const why = (trial) => data.reasons[column.reason[trial]];
const counted = (picture) => trialsOf.get(picture).filter((trial) => !why(trial));
const unused = (picture) => Number(!counted(picture).length);
for (const picture of [...trialsOf.keys()].sort((a, b) => unused(a) - unused(b) || a - b)) {
  $("picture").add(new Option(data.pictures[picture] ?? "(none named)", picture));
}

let layers = {};
let shown = [];
let playing = false;

function choosePicture() {
  const picture = Number($("picture").value);
  const person = column.person[shown.length === 1 ? shown[0] : -1];
  layers = {};
  for (const source of document.querySelectorAll(`#picture-${picture} img`)) {
    layers[source.className] = Object.assign(new Image(), { src: source.src, onload: draw });
  }
  const trials = trialsOf.get(picture);
  const together = picture === NO_PICTURE ? 0 : counted(picture).length;
  const options = trials.map((trial) => {
    const name = `${data.people[column.person[trial]]}, trial ${column.number[trial]}`;
    return new Option(why(trial) ? `${name} (left out)` : name, trial);
  });
  if (together > 1) options.unshift(new Option(`Everyone (${together})`, EVERYONE));
  $("trial").replaceChildren(...options);
  const same = trials.find((trial) => column.person[trial] === person);
  const crowd = shown.length > 1 && together > 1;
  $("trial").value = crowd ? EVERYONE : (same ?? counted(picture)[0] ?? trials[0]);
  chooseTrial();
}

function chooseTrial() {
  const trial = Number($("trial").value);
  shown = trial === EVERYONE ? counted(Number($("picture").value)) : [trial];
  $("time").max = Math.max(...shown.map((one) => column.seconds[one]));
  $("time").value = $("time").max;
  const fixations = column.firstFixation[trial + 1] - column.firstFixation[trial];
  const rating = column.rating[trial];
  $("about").textContent =
    trial === EVERYONE
      ? `${shown.length} trials, each in its own colour.`
      : `${$("trial").selectedOptions[0].text}: ${fixations} fixations` +
        (isNaN(rating) ? "." : `, rated ${+rating.toFixed(2)}.`) +
        (why(trial) ? ` Left out: ${why(trial)}.` : "");
  setPlaying(false);
  draw();
}

function draw() {
  const now = Number($("time").value);
  const place = data.places[column.place[shown[0]]];
  pen.fillStyle = "#808080";
  pen.fillRect(0, 0, width, height);
  const paint = (image, box) => image?.complete && pen.drawImage(image, ...box);
  paint(layers.picture, place.slice(0, 4));
  paint(layers.input, place.slice(4));
  if ($("heat").checked) paint(layers.heat, place.slice(0, 4));
  const alone = shown.length === 1;
  shown.forEach((trial, order) => {
    const own = data.places[column.place[trial]];
    pen.save();
    pen.translate(place[0] - own[0], place[1] - own[1]);
    if (alone && $("gaze").checked) drawGaze(trial, now);
    drawScanpath(trial, now, alone ? "#ffc933" : `hsl(${order * 137.5} 90% 62%)`, alone);
    pen.restore();
  });
  if (data.mark) write(data.mark, 70 * unit, height - 16 * unit, 13, "#ffd666");
  $("clock").value = `${now.toFixed(2)} / ${Number($("time").max).toFixed(2)} s`;
}

function drawGaze(trial, now) {
  const first = column.firstPoint[trial];
  const last = Math.min(first + Math.floor(now * data.traceHz), column.firstPoint[trial + 1] - 1);
  let x, y, joined;
  pen.beginPath();
  for (let i = Math.max(first, Math.ceil(last - MAX_TRACE_S * data.traceHz)); i <= last; i++) {
    [x, y] = column.trace.subarray(2 * i, 2 * i + 2);
    if (x !== data.lost) pen[joined ? "lineTo" : "moveTo"](x, y);
    joined = x !== data.lost;
  }
  stroke("#38e1ff", 1);
  if (joined && playing) circle(x, y, 4 * unit, "#38e1ff", 1);
}

function drawScanpath(trial, now, colour, numbered) {
  const first = column.firstFixation[trial];
  let fixations = [];
  for (let i = first; i < column.firstFixation[trial + 1] && column.onset[i] <= now; i++) {
    if (numbered || !column.early[i]) fixations.push(i);
  }
  const numbers = new Map(fixations.filter((i) => !column.early[i]).map((i, n) => [i, n + 1]));
  fixations = fixations.slice(-MAX_FIXATIONS);
  pen.beginPath();
  for (const i of fixations) pen.lineTo(column.x[i], column.y[i]);
  pen.globalAlpha = numbered ? 0.9 : 0.45;
  stroke(colour, numbered ? 1.8 : 0.8);
  for (const i of fixations) {
    const seconds = Math.min(column.duration[i], now - column.onset[i], 4);
    const radius = (numbered ? 28 : 11) * unit * Math.sqrt(seconds);
    pen.setLineDash(column.early[i] ? [4 * unit, 3 * unit] : []);
    circle(column.x[i], column.y[i], radius, colour, column.early[i] ? 0 : 0.5);
    if (numbered && numbers.has(i)) write(numbers.get(i), column.x[i], column.y[i], 12, "#fff");
  }
}

function circle(x, y, radius, colour, opacity) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  Object.assign(pen, { fillStyle: colour, globalAlpha: opacity }).fill();
  pen.globalAlpha = 1;
  stroke(colour, 1.2);
  pen.setLineDash([]);
}

function stroke(colour, thickness) {
  Object.assign(pen, { strokeStyle: colour, lineWidth: thickness * unit }).stroke();
}

function write(text, x, y, size, colour) {
  const style = { font: `600 ${size * unit}px sans-serif`, textAlign: "center" };
  Object.assign(pen, style, { textBaseline: "middle", strokeStyle: "#1c2530", fillStyle: colour });
  pen.lineWidth = 2.5 * unit;
  pen.strokeText(text, x, y);
  pen.fillText(text, x, y);
}

function setPlaying(wanted) {
  const token = (playing = wanted && {});
  $("play").textContent = wanted ? "Pause" : "Play";
  if (!wanted) return;
  const [time, end] = [$("time"), Number($("time").max)];
  if (time.value >= end - 1e-3) time.value = 0;
  let before = performance.now();
  requestAnimationFrame(function advance() {
    if (playing !== token) return;
    const stamp = performance.now();
    const now = Number(time.value) + ((stamp - before) / 1000) * $("speed").value;
    [time.value, before] = [now, stamp];
    if (now >= end) setPlaying(false);
    draw();
    requestAnimationFrame(advance);
  });
}

$("picture").onchange = choosePicture;
$("trial").onchange = chooseTrial;
$("time").oninput = $("heat").onchange = $("gaze").onchange = draw;
$("play").onclick = () => setPlaying(!playing);
document.addEventListener("click", (event) => {
  const picture = event.target.closest("[data-picture]")?.dataset.picture;
  if (!trialsOf.has(Number(picture))) return;
  $("picture").value = picture;
  choosePicture();
});
choosePicture();
