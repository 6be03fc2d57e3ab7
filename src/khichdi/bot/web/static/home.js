const [source, target, translation, verdict, correct, form, receipt] = [
  "source", "target", "translation", "verdict", "correct", "correction", "receipt",
].map((id) => document.getElementById(id));

const LANGUAGES = { en: "English", "hi-Latn": "Hinglish", hi: "Hindi", mr: "Marathi" };
const TYPING_PAUSE_MS = 250;
let timer;
let inFlight;

async function post(path, fields, signal) {
  const response = await fetch(path, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(fields),
    signal,
  }).catch((error) => {
    throw signal?.aborted ? error : new Error("khichdi does not answer. Is it still running?");
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

function describe({ translatedText, detectedLanguage: { language, confidence }, unsure }) {
  if (translatedText === source.value) return language === target.value ? `Already ${LANGUAGES[language]}` : "Left as it is";
  return `From ${LANGUAGES[language]} · ${Math.round(confidence)}% confident${unsure ? " · unsure" : ""}`;
}

function show(text, note) {
  translation.value = text;
  verdict.textContent = note;
  correct.hidden = !text;
  form.hidden = true;
}

async function translate() {
  inFlight?.abort();
  const { signal } = (inFlight = new AbortController());
  if (!source.value.trim()) return show("", "");
  try {
    const answer = await post("/translate", { q: source.value, source: "auto", target: target.value }, signal);
    show(answer.translatedText, describe(answer));
  } catch (error) {
    if (!signal.aborted) show("", error.message);
  }
}

source.addEventListener("input", () => {
  clearTimeout(timer);
  timer = setTimeout(translate, TYPING_PAUSE_MS);
});

target.addEventListener("change", translate);

for (const example of document.querySelectorAll(".examples button")) {
  example.addEventListener("click", () => {
    source.value = example.textContent;
    translate();
  });
}

correct.addEventListener("click", () => {
  form.reset();
  form.hidden = false;
  receipt.textContent = "";
  form.elements.s.value = translation.value;
  form.elements.s.focus();
});

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const { s, ...lesson } = Object.fromEntries(new FormData(form));
  const pair = s.trim() && s !== translation.value ? { q: source.value, s } : {};
  try {
    await post("/suggest", { ...pair, ...lesson, target: target.value });
    show(translation.value, "Thank you. It awaits review on the dashboard.");
  } catch (error) {
    receipt.textContent = error.message;
  }
});
