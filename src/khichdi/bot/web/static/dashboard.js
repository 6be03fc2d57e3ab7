const live = document.getElementById("live");
const REFRESH_MS = 2000;
const stamp = () => live.firstElementChild.dataset.stamp;
let shown;
let isEditing = false;

document.addEventListener("input", () => (isEditing = true));

setInterval(async () => {
  const response = await fetch("/dashboard/live").catch(() => null);
  if (!response?.ok) return;
  const [before, html] = [stamp(), await response.text()];
  if (html === shown) return;
  // The server has escaped it, and the content security policy would stop any script.
  live.innerHTML = shown = html;
  // A run has ended, which changes the tables below as well.
  if (stamp() && stamp() !== before && !isEditing) location.reload();
}, REFRESH_MS);
