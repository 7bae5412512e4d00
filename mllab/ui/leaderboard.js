// Shows the leaderboard, whose text the server has escaped. A click or Enter on a row picks its model.
export default function ({ data, parentElement, setTriggerValue }) {
  const box = parentElement.querySelector("div");
  box.innerHTML = data;
  for (const row of box.querySelectorAll("tr[data-model]")) {
    row.tabIndex = 0;
    row.onclick = () => setTriggerValue("picked", row.dataset.model);
    row.onkeydown = (event) => event.key === "Enter" && row.click();
  }
}
