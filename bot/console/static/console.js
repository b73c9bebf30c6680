// The little that forms and links cannot do. Every page works without it.

import { applyTheme, switchTheme } from "./theme.js";

const POLL_MS = 700;

applyTheme();
document.getElementById("theme")?.addEventListener("click", switchTheme);

// The link in the playground's sidebar skips the button. No other can.
if (location.hash === "#now") document.querySelector("[data-at-once]")?.submit();

let typing = false;
document.addEventListener("input", () => (typing = true));

document.addEventListener("submit", (event) => {
  const { target: form, submitter } = event;
  const question = submitter?.dataset.confirm;
  if (form.ariaBusy || (question && !confirm(question))) event.preventDefault();
  else if (form.method === "post") form.ariaBusy = "true";
});
addEventListener("pageshow", () => {
  for (const form of document.forms) form.ariaBusy = null;
});

async function follow(element) {
  const response = await fetch(element.dataset.progress);
  const work = response.ok ? await response.json() : { running: false };
  if (!work.running) {
    if (typing) element.replaceChildren(element.dataset.finished);
    else location.reload();
    return;
  }
  element.querySelector("span").textContent = work.doing;
  if (work.total) element.querySelector("progress").value = work.done / work.total;
  setTimeout(follow, POLL_MS, element);
}
document.querySelectorAll("[data-progress]").forEach(follow);
