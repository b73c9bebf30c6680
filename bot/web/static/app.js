// Starts the page, and moves between people and chats.

import { drawPanes } from "./panes.js";
import { fetchHome, fetchSetup, follow, markRead } from "./server.js";
import { drawSidebar } from "./sidebar.js";
import { closeSource } from "./source.js";
import { change, onChange, placeInAddress, receive, setup, state } from "./state.js";
import { applyTheme } from "./theme.js";
import { toast } from "./toast.js";
import { language, words } from "./words.js";

const offline = document.getElementById("offline");
let stopFollowing;
let marking = false;

function connect() {
  stopFollowing?.();
  stopFollowing = follow(state.person.id, onUpdate, () => (offline.hidden = false));
}

function onUpdate(update) {
  offline.hidden = true;
  receive(update);
  if (update.reset) loadHome(state.person).catch((error) => toast(error.message));
  if (update.messages?.some((message) => message.card && !message.streaming)) followSettings();
}

/** A reply may be that of `reload`. Drafts and the address survive, but an open form would not. */
async function followSettings() {
  const now = await fetchSetup().catch(() => setup);
  const changed = JSON.stringify(now) !== JSON.stringify(setup);
  if (changed && !document.querySelector("dialog")) location.reload();
}

async function loadHome(person) {
  const home = await fetchHome(person.id);
  if (person === state.person) change({ home });
}

function closeMenu() {
  document.body.classList.remove("menu-open");
}

function openChat(channel) {
  closeMenu();
  closeSource();
  change({ channel, thread: null });
}

function switchPerson(person) {
  if (person === state.person) return closeMenu();
  const stay = person.channels.includes(state.channel) && !state.unread.direct[person.id];
  openChat(stay ? state.channel : null);
  change({ person, messages: new Map(), home: null, loaded: false });
  connect();
}

function followAddress() {
  const { person, channel, thread } = placeInAddress();
  switchPerson(person);
  openChat(channel);
  change({ thread });
}

/** The second click of two would send again, or land on whatever the first one brought up. */
function ignoreRepeatedClick(event) {
  if (event.detail < 2 || !event.target.closest(".examples button, .buttons button")) return;
  event.preventDefault();
  event.stopPropagation();
}

async function markOpenChatRead() {
  const { person, channel, unread, loaded } = state;
  const count = channel ? unread.channels[channel] : unread.direct[person.id];
  if (!count || !loaded || marking || !offline.hidden) return;
  marking = true;
  try {
    await markRead(person.id, channel);
    change(); // more may have arrived meanwhile
  } catch {
    // The next update tries again.
  }
  marking = false;
}

applyTheme();
document.documentElement.lang = language;
document.title = `${setup.bot} · ${words.playground}`;
offline.textContent = words.offline;
document.getElementById("scrim").onclick = closeMenu;
addEventListener("popstate", followAddress);
document.addEventListener("click", ignoreRepeatedClick, { capture: true });
document.addEventListener("keydown", (event) => {
  if (event.key !== "Escape" || event.isComposing || document.querySelector("dialog")) return;
  closeMenu();
  if (!closeSource()) change({ thread: null });
});
onChange(() => drawSidebar(openChat, switchPerson));
onChange(drawPanes);
onChange(markOpenChatRead);
change();
connect();
