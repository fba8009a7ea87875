// One function for each part of the state. Whatever people typed is only ever set as text.
"use strict";

const $ = (selector) => document.querySelector(selector);
const degrees = (value) => (value === null ? "unknown" : `${value.toFixed(2)}°`);
const clockTime = (s) => `${Math.floor(s / 60)}:${String(Math.floor(s % 60)).padStart(2, "0")}`;

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter((child) => child || child === 0));
  return element;
}

function tile(id, value, poor, remark) {
  $(`${id} b`).textContent = value;
  $(id).classList.toggle("poor", poor);
  if (remark !== undefined) $(`${id} small`).textContent = remark;
}

function field(question, error, typed) {
  const { name, label, options, required } = question;
  const input = options.length
    ? make("select", { name, required }, ...["", ...options].map((value) => make("option", { value }, value)))
    : make("input", { name, required, maxLength: 500, autocomplete: "off" });
  input.value = typed ?? "";
  return make("label", {}, label + (required ? "" : " (optional)"), input, error && make("em", {}, error));
}

const panels = {
  session({ session }) {
    document.title = `${session.participant} · gazerig`;
    $("#participant").textContent = session.participant;
    $("#about").textContent = `${session.protocol} · ${session.tracker} · ${session.rate_hz} Hz`;
    $("#simulated").hidden = !session.simulated;
    $("#dropped small").textContent = session.vsync ? "in trials" : "no vsync: timed by clock";
  },

  upcoming({ upcoming }) {
    for (const panel of [upcoming.panel, upcoming.input_panel].filter(Boolean)) picture(panel.picture, redraw);
  },

  alerts({ alerts }) {
    $("#alerts").replaceChildren(...Object.entries(alerts).map(([kind, text]) => make("p", { className: kind }, text)));
  },

  data_loss({ data_loss: loss, alerts }) {
    tile("#loss", `${Math.round(100 * loss)}%`, Boolean(alerts?.tracking || alerts?.tracker));
  },

  dropped_frames({ dropped_frames: count }) {
    tile("#dropped", count, count > 0);
  },

  head({ head, session }) {
    const [nearest, farthest] = session.distance_range_mm ?? [0, Infinity], mm = head?.distance_mm;
    const faults = head ? [
      !head.left_seen && !head.right_seen && "eyes not seen",
      mm && mm < nearest && "too near",
      mm && mm > farthest && "too far",
      head.x !== null && Math.max(Math.abs(head.x - 0.5), Math.abs(head.y - 0.5)) > 0.3 && "off centre",
    ].filter(Boolean) : [];
    const remark = head ? faults.join(", ") || "in position" : "not reported by this tracker";
    tile("#distance", mm ? `${Math.round(mm / 10)} cm` : "–", faults.length > 0, remark);
    drawHead($("#head"), head, !faults.length);
  },

  progress({ progress: it }) {
    const block = it.block ? `block ${it.block} of ${it.blocks}` : "practice";
    Object.assign($("#bar"), { max: it.total, value: it.done });
    $("#progress").textContent = `${it.done} of ${it.total} done · ${block} · ${it.stimulus}`;
    const left = it.time_left_s < 60 ? "under a minute left" : `about ${Math.round(it.time_left_s / 60)} min left`;
    $("#time-left").textContent = it.done < it.total ? left : "";
  },

  trials({ trials, session }) {
    $("#trials").replaceChildren(...trials.map((it) => make("li", {},
      make("span", { className: "muted" }, it.trial),
      make("span", { className: `grow ${it.status}` }, it.stimulus + (it.practice ? " (practice)" : "")),
      it.rating && make("strong", {}, it.rating),
      it.status === "complete" && make("button", { onclick: () => send({ command: "redo", trial: it.trial }) }, "Redo"),
    )).reverse());
    const counted = trials.filter((it) => it.status === "complete" && !it.practice);
    const counts = Array.from({ length: session.rating_steps }, (_, i) => counted.filter((it) => it.rating === i + 1).length);
    $("#ratings").hidden = !counts.some(Boolean);
    $("#ratings .bars").replaceChildren(...counts.map((count, i) => {
      const bar = make("i");
      bar.style.height = `${60 * count / Math.max(...counts, 1)}px`;
      return make("div", {}, make("small", {}, count), bar, String(i + 1));
    }));
  },

  notes({ notes }) {
    $("#notes").replaceChildren(...notes.map((it) => make("li", {},
      make("span", { className: "muted" }, clockTime(it.time_s)), make("span", { className: "grow" }, it.text),
    )).reverse());
  },

  validation({ validation: it, session }) {
    $("#validation").hidden = false;
    drawValidation($("#validation canvas"), it, session);
    const verdict = it.outcome === "overridden" ? "Overridden" : it.passed ? "Passed" : "Failed";
    const eyes = it.eyes === "both" ? "" : `, ${it.eyes} eye`;
    $("#validation p").textContent = `${verdict}: mean ${degrees(it.mean_deg)}, worst ${degrees(it.worst_deg)}${eyes}`;
  },

  prompt({ prompt }) {
    const form = $("#prompt form"), typed = Object.fromEntries(new FormData(form));
    $("#prompt").hidden = !prompt;
    if (!prompt) return;
    const answer = (choice) => () => {
      const values = Object.fromEntries(new FormData(form));
      if (["override", "note"].includes(choice.name) && !form.reportValidity()) return;
      if (prompt.form.length && values.consent !== "no" && !form.reportValidity()) return;
      const details = prompt.form.length ? { values } : { text: values.reason ?? "" };
      send({ command: "answer", prompt: prompt.id, choice: choice.name, ...details });
    };
    // The page has a note field of its own.
    const choices = prompt.choices.filter((it) => it.name !== "note" && it.label);
    const reason = choices.some((it) => it.name === "override")
      && field({ name: "reason", label: "Reason, if you override", options: [], required: true });
    const style = (choice, place) => (choice.name === "end" ? "danger" : place ? "" : "primary");
    form.replaceChildren(
      make("p", {}, prompt.text.trim()),
      ...prompt.form.map((question) => field(question, prompt.errors?.[question.name], typed[question.name])),
      reason || "",
      make("div", { className: "buttons" }, ...choices.map((choice, place) => make(
        "button", { type: "button", className: style(choice, place), onclick: answer(choice) },
        choice.name === "continue" ? "continue" : choice.label,
      ))),
    );
  },

  verdict({ verdict }) {
    $("#verdict").hidden = false;
    $("#verdict pre").textContent = verdict.join("\n");
    $("#prompt").hidden = true;
    $("#alerts").replaceChildren();
  },

  refused({ refused }) {
    $("#alerts").append(make("p", {}, refused));
  },
};
