// The box in which a person writes.

import { fill, h } from "./dom.js";
import { Draft } from "./drafts.js";
import { iconButton } from "./icons.js";
import { drawFile } from "./message.js";
import { say } from "./server.js";
import { setup } from "./state.js";
import { toast } from "./toast.js";
import { words } from "./words.js";

const IME_KEY_CODE = 229;

const newId = () => crypto.randomUUID().replaceAll("-", "");

export class Composer {
  #files = [];
  #fileList = h("div", { class: "files" });
  #mention;
  #input;
  #place;
  #onSent;
  #draft;
  #failed;
  #queue = Promise.resolve();

  /** `place` is `{ person, channel, thread }`. */
  constructor(place, label, onSent) {
    this.#place = place;
    this.#onSent = onSent;
    this.#draft = new Draft(place);
    this.#mention = h("input", {
      type: "checkbox",
      checked: true,
      "aria-label": words.mention(setup.bot),
    });
    this.#input = h("textarea", {
      rows: 1,
      placeholder: label,
      "aria-label": label,
      oninput: () => (this.#draft.text = this.#input.value),
      onkeydown: (event) => this.#keyDown(event),
      onpaste: (event) =>
        event.clipboardData.getData("text") || this.attach(event.clipboardData.files),
    });
    this.#input.value = this.#draft.text;
    this.#draft.files().then((files) => files.length && this.attach(files));
    const picker = h("input", { type: "file", multiple: true, hidden: true });
    picker.onchange = () => {
      this.attach(picker.files);
      picker.value = "";
    };
    this.element = h(
      "div",
      { class: "composer" },
      this.#fileList,
      this.#input,
      h(
        "div",
        { class: "tools" },
        picker,
        iconButton("attach", words.attach, () => picker.click()),
        place.channel &&
          h(
            "label",
            { class: "toggle", title: words.mention(setup.bot) },
            this.#mention,
            `@${setup.bot}`,
          ),
        h("small", {}, words.keys),
        iconButton("send", words.send, () => this.#submit()),
      ),
    );
  }

  focus() {
    if (matchMedia("(hover: hover)").matches) this.#input.focus();
  }

  attach(files) {
    const all = [...this.#files, ...files];
    const { limits } = setup;
    if (all.length > limits.files || all.reduce((sum, file) => sum + file.size, 0) > limits.bytes) {
      toast(words.tooManyFiles(limits.files, limits.bytes / 2 ** 20));
    } else this.#showFiles(all);
  }

  /** Sends in order. A message that fails comes back into the box, and keeps its id. */
  send(text, files = [], mention = true) {
    const { person, channel, thread } = this.#place;
    const id = this.#failed?.text === text ? this.#failed.id : newId();
    this.#failed = null;
    this.#queue = this.#queue
      .then(() => say(person, { id, channel, thread, text, mention }, files))
      .then(this.#onSent, (error) => {
        toast(error.message);
        this.#failed = { id, text };
        this.#write([text, this.#input.value].filter(Boolean).join("\n"));
        this.attach(files);
      });
  }

  #keyDown(event) {
    // Enter also confirms an input method's candidate, and Safari ends the composition first.
    if (
      event.key !== "Enter" ||
      event.shiftKey ||
      event.isComposing ||
      event.keyCode === IME_KEY_CODE
    )
      return;
    event.preventDefault();
    this.#submit();
  }

  #submit() {
    const text = this.#input.value.trim();
    if ([...text].length > setup.limits.text) return toast(words.tooLong(setup.limits.text));
    if (!text && !this.#files.length) return;
    this.send(text, this.#files, this.#mention.checked);
    this.#write("");
    this.#showFiles([]);
    this.focus();
  }

  #write(text) {
    this.#input.value = this.#draft.text = text;
  }

  #showFiles(files) {
    this.#files = files;
    this.#draft.keepFiles(files);
    const remove = (file) => () => this.#showFiles(files.filter((other) => other !== file));
    fill(
      this.#fileList,
      files.map((file) =>
        drawFile(file, iconButton("close", words.remove(file.name), remove(file))),
      ),
    );
  }
}
