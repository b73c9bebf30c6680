// Talks to the playground. The token is in this module's own address, so relative ones carry it.

import { language, words } from "./words.js";

const RETRY_MS = 1000;

export const address = (path) => new URL(`../${path}`, import.meta.url);

async function request(path, body) {
  const response = await fetch(address(path), body && { method: "POST", body }).catch(() => {
    throw new Error(words.unreachable);
  });
  if (!response.ok) throw new Error(words.refused(response.status, await response.text()));
  return response.json();
}

export const fetchSetup = () => request("setup");
export const fetchHome = (person) => request(`people/${person}/home?language=${language}`);
export const press = (person, button) => request(`people/${person}/click`, JSON.stringify(button));
export const revise = (person, message, text) =>
  request(`people/${person}/revise`, JSON.stringify({ message, text }));
export const markRead = (person, channel) =>
  request(`people/${person}/read`, JSON.stringify({ channel }));

export function say(person, draft, files) {
  const form = new FormData();
  form.append("message", JSON.stringify(draft));
  for (const file of files) form.append("file", file);
  return request(`people/${person}/say`, form);
}

/** Reports a person's updates, reconnecting as needed, until the returned function is called. */
export function follow(person, onUpdate, onLost) {
  const url = address(`people/${person}/feed?language=${language}`);
  url.protocol = "ws:";
  let socket, retry;
  function connect() {
    socket = new WebSocket(url);
    socket.onmessage = (event) => onUpdate(JSON.parse(event.data));
    socket.onclose = () => {
      onLost();
      retry = setTimeout(connect, RETRY_MS);
    };
  }
  connect();
  return () => {
    clearTimeout(retry);
    socket.onmessage = socket.onclose = null;
    socket.close();
  };
}
