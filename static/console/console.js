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

let uploads = Promise.resolve();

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
      if (file.size > input.dataset.largest) finish(row, { error: { message: "Larger than 25 MB." } });
      else uploads = uploads.then(() => send(body, row));
    }
    uploads = uploads.then(refreshDocuments).catch(() => {});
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

async function refreshDocuments() {
  if (!document.getElementById("documents")) return;
  const html = await (await fetch(location.href)).text();
  const page = new DOMParser().parseFromString(html, "text/html");
  for (const part of ["#documents", ".lm-tabs"]) {
    document.querySelector(part).replaceWith(page.querySelector(part) ?? document.querySelector(part));
  }
}
