// Fetches parts of a page, follows running work, and shows the fields that a choice needs.
(function () {
  "use strict";
  const REFRESH_MS = 2000;

  async function load(part) {
    let html;
    try {
      const reply = await fetch(part.dataset.plansPart, {redirect: "manual"});
      // Horizon sends an ended session to its login page.
      if (reply.type === "opaqueredirect") return location.reload();
      if (reply.headers.get("X-Plans-Part") === null) throw new Error(reply.statusText);
      html = await reply.text();
    } catch (error) {
      html = '<div class="alert alert-danger" role="alert" data-plans-live>Horizon is not answering. Trying again.</div>';
    }
    const wasLive = isLive(part);
    if (html !== shown.get(part) && !(wasLive && holdsSelection(part))) show(part, html);
    // A part is made of several reads, so the one that sees work end may hold older answers too.
    if (wasLive || isLive(part)) setTimeout(load, REFRESH_MS, part);
  }

  // The part catches up when the user lets go of the text.
  function holdsSelection(part) {
    const selection = getSelection();
    return !selection.isCollapsed && part.contains(selection.anchorNode);
  }

  const shown = new WeakMap();

  function show(part, html) {
    const focused = part.contains(document.activeElement) && document.activeElement.closest("[id]");
    part.innerHTML = html;
    shown.set(part, html);
    for (const details of part.querySelectorAll("details[id]")) {
      if (details.id in toggled) details.open = toggled[details.id];
    }
    for (const output of part.querySelectorAll("[data-plans-tail]")) output.scrollTop = output.scrollHeight;
    const again = focused && document.getElementById(focused.id);
    if (again) (again.querySelector("summary") || again).focus({preventScroll: true});
  }

  function isLive(part) {
    return part.querySelector("[data-plans-live]") !== null;
  }

  function follow(part) {
    if (part.querySelector("[data-plans-loading]")) load(part);
    else if (isLive(part)) setTimeout(load, REFRESH_MS, part);
  }

  // What the user opened or closed stays so when a part is refreshed.
  const toggled = {};
  document.addEventListener("click", (event) => {
    const summary = event.target.closest(".plans summary");
    if (summary) toggled[summary.parentNode.id] = !summary.parentNode.open;
  });
  document.querySelectorAll("[data-plans-part]").forEach(follow);

  const waiting = document.querySelector("form[data-plans-waiting]");
  if (waiting) setTimeout(() => waiting.submit(), 500);

  function showChosenFields() {
    const chosen = document.querySelector(".plans input[name=source]:checked");
    for (const field of document.querySelectorAll("[data-plans-shown-for]")) {
      field.hidden = !field.classList.contains("has-error") && !field.dataset.plansShownFor.split(" ").includes(chosen && chosen.value);
    }
  }
  document.addEventListener("change", showChosenFields);
  showChosenFields();

  const first = document.querySelector(".plans-form .has-error :is(input, select, textarea)");
  if (first) first.focus();
})();
