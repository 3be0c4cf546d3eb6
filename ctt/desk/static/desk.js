// The server renders every result. This only fetches pieces of the page as people type, and takes dropped files.

const latest = new WeakMap();

// Of several requests for one place on the page, only the last is shown.
async function fill(place, url, options) {
  const ticket = {};
  latest.set(place, ticket);
  const reply = await fetch(url, options).catch(() => null);
  const html = reply?.ok ? await reply.text() : null;
  if (latest.get(place) !== ticket) return;
  if (html === null) place.textContent = "The desk could not check this. Is it still running, and the file still there?";
  else place.innerHTML = html;
}

function afterTyping(field, act) {
  let timer;
  field.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(act, 200);
  });
}

for (const letter of document.querySelectorAll("[data-check]")) {
  const check = document.getElementById("check");
  const review = document.getElementById("review");
  let checked = letter.defaultValue;
  // A verdict or an approval goes as soon as the text is no longer the one that it was for.
  const withdraw = () => {
    if (review) review.hidden = letter.value.trim() !== letter.dataset.approved;
    if (letter.value === checked) return false;
    latest.delete(check);
    check.textContent = "Checking...";
    checked = null;
    return true;
  };
  const recheck = () => {
    checked = letter.value;
    fill(check, letter.dataset.check, { method: "POST", body: new URLSearchParams({ letter: checked }) });
  };
  letter.addEventListener("input", withdraw);
  afterTyping(letter, recheck);
  window.addEventListener("pageshow", () => withdraw() && recheck());
}

for (const field of document.querySelectorAll("[data-preview]")) {
  const url = () => `${field.dataset.preview}&value=${encodeURIComponent(field.value)}`;
  afterTyping(field, () => fill(field.form.querySelector(".preview"), url()));
}

for (const form of document.querySelectorAll("[data-into]")) {
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    fill(document.getElementById(form.dataset.into), `${form.action}?${new URLSearchParams(new FormData(form))}`);
  });
}

const upload = document.getElementById("upload");
if (upload) {
  document.addEventListener("dragover", (event) => {
    event.preventDefault();
    document.body.classList.add("dropping");
  });
  document.addEventListener("dragleave", () => document.body.classList.remove("dropping"));
  document.addEventListener("drop", (event) => {
    event.preventDefault();
    upload.elements.files.files = event.dataTransfer.files;
    upload.submit();
  });
}
