// Keeps mllab's record in localStorage: applies the server's changes, and answers when it is asked.
export default function ({ data, setStateValue }) {
  // Streamlit calls this again whenever it redraws, and another tab may have undone a change since.
  const done = (window.mllabDone ??= new Set());

  let record = {};
  try {
    record = JSON.parse(localStorage.getItem(data.name)) ?? {};
  } catch {
    // Storage is blocked or damaged, so this visit starts afresh.
  }
  record = { ...record, version: 1 };
  if (!/^[0-9a-f]{64}$/.test(record.secret)) record.secret = data.offer;
  if (!Array.isArray(record.shares)) record.shares = [];

  for (const change of data.changes.filter((change) => !done.has(change.id))) {
    done.add(change.id);
    if ("server" in change) record.server = change.server;
    if ("key" in change) record.shares = record.shares.filter((share) => share?.key !== change.key);
    if (change.share) record.shares.push(change.share);
  }
  try {
    localStorage.setItem(data.name, JSON.stringify(record));
  } catch {
    // Then the record lasts only as long as this visit.
  }
  if (data.question) setStateValue("answer", { ...record, question: data.question, width: innerWidth });
  if (data.watch) return whenReconnected(() => setStateValue("returned", Date.now()));
}

// A tab that reconnects keeps its old drawing, and its new session would miss the first click.
function whenReconnected(act) {
  const attribute = "data-test-connection-state";
  const app = document.querySelector(`[${attribute}]`);
  const observer = new MutationObserver(() => app.getAttribute(attribute) === "CONNECTED" && act());
  if (app) observer.observe(app, { attributeFilter: [attribute] });
  return () => observer.disconnect();
}
