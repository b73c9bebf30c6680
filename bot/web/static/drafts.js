// What is written or attached but not yet sent, kept across reloads of this tab.

const STORE = "files";

const tab = (sessionStorage.tab ??= crypto.randomUUID());

const settled = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

const opening = indexedDB.open("drafts");
opening.onupgradeneeded = () => opening.result.createObjectStore(STORE);
const database = settled(opening);

const files = async () => (await database).transaction(STORE, "readwrite").objectStore(STORE);

export class Draft {
  #key;

  constructor(place) {
    this.#key = `draft ${tab} ${JSON.stringify(place)}`;
  }

  get text() {
    return sessionStorage.getItem(this.#key) ?? "";
  }

  set text(text) {
    if (text) sessionStorage.setItem(this.#key, text);
    else sessionStorage.removeItem(this.#key);
  }

  async files() {
    return (await settled((await files()).get(this.#key))) ?? [];
  }

  async keepFiles(attached) {
    const store = await files();
    await settled(attached.length ? store.put(attached, this.#key) : store.delete(this.#key));
  }
}
