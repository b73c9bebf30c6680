// What the page knows, and where in the playground it is.

import { fetchSetup } from "./server.js";

export const setup = await fetchSetup();

export const personById = (id) => setup.people.find((person) => person.id === id);

/** The address says who is looking at which chat and thread, so reloading and Back both work. */
export function placeInAddress() {
  const wanted = new URLSearchParams(location.hash.slice(1));
  const person = personById(wanted.get("person")) ?? setup.people[0];
  const channel = person.channels.find((id) => id === wanted.get("channel")) ?? null;
  return { person, channel, thread: channel && wanted.get("thread") };
}

function addressOf({ person, channel, thread }) {
  const parts = Object.entries({ person: person.id, channel, thread }).filter(([, value]) => value);
  return `#${new URLSearchParams(parts)}`;
}

export const state = {
  /** A null channel is the DM with the bot. */
  ...placeInAddress(),
  home: null,
  loaded: false,
  messages: new Map(),
  unread: { channels: {}, direct: {} },
};

const listeners = [];
let drawing = false;

export const onChange = (listener) => listeners.push(listener);

/** Changes the state. Listeners hear of it once per frame. */
export function change(values = {}) {
  Object.assign(state, values);
  if (drawing) return;
  drawing = true;
  requestAnimationFrame(draw);
}

function draw() {
  // A button that is replaced between press and release gets no click.
  if (document.querySelector("button:active")) return requestAnimationFrame(draw);
  drawing = false;
  const address = addressOf(state);
  if (address !== addressOf(placeInAddress())) history.pushState(null, "", address);
  for (const listener of listeners) listener();
}

export function receive({ reset, messages = [], removed, unread = state.unread }) {
  if (reset) state.messages.clear();
  for (const message of messages) state.messages.set(message.id, message);
  state.messages.delete(removed);
  change({ unread, loaded: true });
}

/** The open chat's messages by thread. In the DM, each message stands alone. */
export function threads() {
  const here = [...state.messages.values()].filter((message) => message.channel === state.channel);
  return Map.groupBy(here, (message) => message.thread ?? message.id);
}
