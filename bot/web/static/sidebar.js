// The list of chats, the switch between people, and the page's settings.

import { avatar, botAvatar } from "./avatar.js";
import { fill, h } from "./dom.js";
import { icon, iconButton } from "./icons.js";
import { address } from "./server.js";
import { setup, state } from "./state.js";
import { switchTheme } from "./theme.js";
import { switchLanguage, words } from "./words.js";

const sidebar = document.getElementById("sidebar");
let drawn;

export function drawSidebar(openChat, switchPerson) {
  const { person, channel, unread } = state;
  const showing = JSON.stringify([person.id, channel, unread]);
  if (showing === drawn) return;
  drawn = showing;

  const chat = (id, symbol, name, count) =>
    row(
      `chat-${id ?? "direct"}`,
      id === channel,
      () => openChat(id),
      symbol,
      name,
      id !== channel && count,
    );
  const someone = (other) => {
    const department = words.departments[other.department] ?? other.department;
    const about = [words.roles[other.id] ?? other.title, department].filter(Boolean).join(" · ");
    const name = [other.name, h("small", {}, about)];
    const count = other !== person && unread.direct[other.id];
    return row(
      `person-${other.id}`,
      other === person,
      () => switchPerson(other),
      avatar(other),
      name,
      count,
    );
  };
  const admin = setup.people.find(({ id }) => id === "admin");
  const focused = document.activeElement.id;
  fill(
    sidebar,
    h("header", {}, botAvatar(), h("b", {}, setup.bot, h("small", {}, words.playground))),
    section(
      "chats",
      words.channels,
      person.channels.map((id) =>
        chat(id, icon("channel"), setup.channels[id], unread.channels[id]),
      ),
    ),
    section(
      "chats",
      words.directMessages,
      chat(null, botAvatar(), setup.bot, unread.direct[person.id]),
    ),
    admin && section("chats", words.manage, consoleLink(admin)),
    section("people", words.viewAs, setup.people.map(someone)),
    h(
      "footer",
      {},
      h("button", { onclick: switchLanguage }, words.otherLanguage),
      iconButton("theme", words.theme, switchTheme),
    ),
  );
  if (focused) document.getElementById(focused)?.focus();
}

const section = (kind, label, rows) =>
  h("section", { class: kind }, h("h2", { class: "label" }, label), rows);

const consoleLink = (admin) =>
  h(
    "a",
    { id: "console", class: "row", href: address(`people/${admin.id}/console`), target: "_blank" },
    icon("report"),
    h("span", { class: "name" }, words.consoleOf(admin.name)),
  );

const row = (id, current, onclick, symbol, name, count) =>
  h(
    "button",
    { id, class: "row", "aria-current": String(current), onclick },
    symbol,
    h("span", { class: "name" }, name),
    count && h("span", { class: "badge", title: words.unread(count) }, String(count)),
  );
