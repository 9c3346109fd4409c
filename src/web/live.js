// The server makes the page. This fetches it again when a check ends, and sends what the writer does.

const POLL_MS = 700;
const MOST_BYTES = 100e6;
const $ = (id) => document.getElementById(id);

/** The last thing that the writer tried and that failed. */
let refusal = "";
/** The file that was dropped, where the browser lets it be watched. */
let watched = null;

async function post(route, body) {
  const reply = await fetch(route, { method: "POST", body });
  refusal = reply.ok ? "" : await reply.text();
  return reply;
}

async function upload(file) {
  if (file.size > MOST_BYTES) {
    refusal = `${file.name} is past the limit of ${MOST_BYTES / 1e6} MB for an upload.`;
    return;
  }
  await post(`upload?${encodeURIComponent(file.name)}`, file);
}

/** Keeps what the writer has typed, ticked and opened. */
async function refresh() {
  const page = new DOMParser().parseFromString(await (await fetch(".")).text(), "text/html");
  for (const old of document.querySelectorAll("input[id]:not([type=file]), textarea[id], details[id]")) {
    const fresh = page.getElementById(old.id);
    if (!fresh) continue;
    if (old.value !== old.defaultValue) fresh.value = old.value;
    Object.assign(fresh, { checked: old.checked, open: old.open });
  }
  const top = scrollY;
  document.title = page.title;
  document.querySelector("style:last-of-type").replaceWith(page.querySelector("style:last-of-type"));
  for (const part of ["header", "main"]) document.querySelector(part).replaceWith(page.querySelector(part));
  // The new section is the address's target only once it is gone to again.
  if (location.hash) location.replace(location.hash);
  scrollTo(0, top);
}

function show(status) {
  $("error").textContent = refusal || status.error;
  $("task").textContent = status.task && `${status.task}…`;
  Object.assign(document.querySelector("progress"), { hidden: !status.all, max: status.all || 1, value: status.done });
  const item = (message) => Object.assign(document.createElement("li"), { textContent: message });
  $("found").replaceChildren(...status.found.map(item));
}

async function poll() {
  try {
    const status = await (await fetch("status")).json();
    if (String(status.revision) !== $("drop").dataset.revision) await refresh();
    show(status);
  } catch {
    $("error").textContent = "storyworld has stopped. Start it again with: storyworld open";
  }
  // A file is briefly missing while it is saved.
  const file = await watched?.handle.getFile().catch(() => null);
  if (file && file.lastModified !== watched.saved) {
    watched.saved = file.lastModified;
    await upload(file).catch(() => null);
  }
  setTimeout(poll, POLL_MS);
}

function chosenComments() {
  const boxes = document.querySelectorAll(".finding:has(.chosen:checked) textarea");
  return Object.fromEntries([...boxes].map((box) => [box.id, box.value]));
}

document.addEventListener("submit", async (event) => {
  event.preventDefault();
  const { action, name } = event.target.dataset;
  const fields = Object.fromEntries(new FormData(event.target));
  const reply = await post("do", JSON.stringify({ action, comments: chosenComments(), ...fields }));
  if (!reply.ok) return;
  if (action === "dismiss") event.target.closest(".finding")?.remove();
  if (action === "merge") location.hash = "characters";
  if (action === "download") {
    const href = URL.createObjectURL(await reply.blob());
    Object.assign(document.createElement("a"), { href, download: name }).click();
  }
});

document.addEventListener("change", (event) => {
  if (event.target.id !== "file" || !event.target.files.length) return;
  watched = null;
  upload(event.target.files[0]);
});

document.addEventListener("dragover", (event) => event.preventDefault());
document.addEventListener("drop", async (event) => {
  const [file] = event.dataTransfer.files;
  if (!file) return;
  event.preventDefault();
  const handle = await event.dataTransfer.items[0].getAsFileSystemHandle?.();
  watched = handle?.kind === "file" ? { handle, saved: file.lastModified } : null;
  upload(file);
});

poll();
