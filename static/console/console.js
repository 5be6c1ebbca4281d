// Stored text only ever goes into textContent or a value, never into markup.

const LONGEST_ADDRESS = 4000;

function on(type, selector, handle) {
  const listen = (event) => event.target.matches?.(selector) && handle(event.target, event);
  document.addEventListener(type, listen, { capture: true });
}

on("change", "[data-submits]", (field) => field.form.requestSubmit());

on("click", "[data-copy]", async (button) => {
  const code = button.previousElementSibling;
  try {
    await navigator.clipboard.writeText(code.textContent);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), 1500);
  } catch {
    getSelection().selectAllChildren(code); // Over plain HTTP there is no clipboard.
  }
});

// A search goes in the address, so that it can be shared, unless it is too long for one.
on("formdata", "[data-token]", (form, { formData }) => {
  for (const [name, value] of [...formData]) if (!value) formData.delete(name);
  if (form.method === "post") formData.set("csrfmiddlewaretoken", form.dataset.token);
});
on("submit", "[data-token]", (form) => {
  const address = new URLSearchParams(new FormData(form)).toString();
  form.method = address.length > LONGEST_ADDRESS ? "post" : "get";
});

async function suggest(field) {
  const { source, tenant = field.form.elements.tenant.value } = field.list.dataset;
  const q = field.value;
  const response = await fetch(`${source}?${new URLSearchParams({ q, tenant })}`);
  if (!response.ok || response.redirected) return;
  const { names } = await response.json();
  if (field.value === q) field.list.replaceChildren(...names.map((name) => new Option("", name)));
}
on("focusin", "[list=users]", suggest);
on("input", "[list=users]", suggest);

// The theme opens its menus from elements that the keyboard can't reach.
const reachable = () => [...document.querySelectorAll("a[href], button, [tabindex='0']")].filter((each) => each.offsetParent);
addEventListener("DOMContentLoaded", () => {
  for (const each of document.querySelectorAll("[x-on\\:click]:not(button, input, [href])")) {
    if (each.textContent.trim()) Object.assign(each, { tabIndex: 0, role: "button" });
  }
});
on("keydown", "[role=button]", (button, event) => {
  if (event.key !== "Enter" && event.key !== " ") return;
  event.preventDefault();
  const before = new Set(reachable());
  button.click();
  setTimeout(() => reachable().find((each) => !before.has(each))?.focus(), 200);
});

// Back fetches a form again, and the browser would put old typing beside new hidden fields, which
// say what the editor saw. So the browser restores nothing, and we restore both together.
const EDITORS = "form[method=post][autocomplete=off]";
const restorable = (form) => [...form.elements].filter((field) => field.name && !/csrf/.test(field.name) && field.type !== "password");
const isSeen = (field) => field.type === "hidden";
const keyOf = (field) => (field.type === "checkbox" ? `${field.name}=${field.value}` : field.name);

on("input", `${EDITORS} *`, ({ form }) => {
  const fields = restorable(form).map((field) => [keyOf(field), field.value, field.checked, isSeen(field)]);
  history.replaceState({ fields }, "");
});
addEventListener("DOMContentLoaded", () => {
  document.querySelector(".change-form #content form")?.setAttribute("autocomplete", "off");
  const form = document.querySelector(EDITORS);
  const isBack = performance.getEntriesByType("navigation")[0]?.type === "back_forward";
  if (!(form && isBack && history.state?.fields)) return;
  restorable(form).filter(isSeen).forEach((field) => field.remove());
  for (const [name, value, checked, hidden] of history.state.fields) {
    if (hidden) form.append(Object.assign(document.createElement("input"), { type: "hidden", name, value }));
    else Object.assign(restorable(form).find((field) => keyOf(field) === name) ?? {}, { value, checked });
  }
});

let uploads = Promise.resolve();

on("submit", "[data-uploads]", (form, event) => event.preventDefault());
addEventListener("beforeunload", (event) => {
  if (document.querySelector(".lm-uploads li:not(.done, .failed)")) event.preventDefault();
});

on("change", "[data-upload]", (input, event) => {
  event.stopPropagation(); // The theme would write the file's name into the nearest text field.
  const { form } = input;
  if (form.reportValidity()) {
    for (const file of input.files) {
      const row = form.querySelector("template").content.firstElementChild.cloneNode(true);
      const body = new FormData(form);
      row.children[0].textContent = file.name;
      form.querySelector(".lm-uploads").append(row);
      body.set("file", file);
      if (file.size > input.dataset.largest) finish(row, { error: { message: "It is too large." } });
      else uploads = uploads.then(() => send(body, row));
    }
    uploads = uploads.then(refreshList).catch(() => {});
  }
  input.value = "";
});

function send(body, row) {
  const [, progress, status] = row.children;
  const request = new XMLHttpRequest();
  request.upload.onprogress = ({ loaded, total }) => {
    progress.value = loaded / total;
    status.textContent = `Sending, ${Math.round(100 * progress.value)}%`;
  };
  request.upload.onload = () => {
    progress.removeAttribute("value");
    status.textContent = "Reading";
  };
  request.open("POST", location.pathname);
  request.responseType = "json";
  return new Promise((resolve) => {
    request.onloadend = () => {
      const error = { message: "The server didn't take it. Reload the page and try again." };
      resolve(finish(row, request.response ?? { error }));
    };
    request.send(body);
  });
}

function finish(row, { error, message, url }) {
  const [name, progress, status] = row.children;
  progress.hidden = true;
  row.className = error ? "failed" : "done";
  status.textContent = error ? error.message : message;
  if (url) name.href = url;
}

async function refreshList() {
  if (!document.getElementById("uploaded")) return;
  const html = await (await fetch(location.href)).text();
  const page = new DOMParser().parseFromString(html, "text/html");
  for (const part of ["#uploaded", ".lm-tabs"]) {
    document.querySelector(part).replaceWith(page.querySelector(part) ?? document.querySelector(part));
  }
}
