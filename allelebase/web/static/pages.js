"use strict";

for (const element of document.querySelectorAll("[data-figure]")) {
  const { data, layout } = JSON.parse(element.dataset.figure);
  element.style.height = `${layout.height}px`;
  // Many alleles scroll sideways on a phone, where their labels would otherwise collide.
  element.style.minWidth = `${18 * (layout.xaxis.tickvals?.length ?? 0)}px`;
  Plotly.newPlot(element, data, layout, { displayModeBar: false, responsive: true });
}

document.addEventListener("click", (event) => {
  if (event.target.matches("[data-print]")) window.print();
});

// A confirmation stands only for the file and options that were checked.
document.addEventListener("input", (event) => {
  event.target.form?.querySelector("[name=confirm]")?.remove();
});

// A new page would forget the chosen files, and the server keeps none. So the answer is swapped in around them.
document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.matches("[data-keeps-files]")) return;
  event.preventDefault();
  const body = new FormData(form, event.submitter);
  const status = form.querySelector("[role=status]");
  const buttons = form.querySelectorAll("button");
  status.textContent = "Working…";
  buttons.forEach((button) => (button.disabled = true));
  try {
    const response = await fetch(form.getAttribute("action"), { method: "POST", body });
    const main = new DOMParser().parseFromString(await response.text(), "text/html").querySelector("main");
    if (!main) throw new Error("no page came back");
    document.querySelector("main").replaceWith(main);
    for (const input of form.querySelectorAll("input[type=file]")) {
      main.querySelector(`#${input.id}:not([data-done])`)?.replaceWith(input);
    }
    main.querySelector(".error, #outcome")?.focus();
  } catch {
    status.textContent = "It could not be sent. If the file has changed, choose it again; otherwise check the server.";
    buttons.forEach((button) => (button.disabled = false));
  }
});
