// The example's page: logs in to the app, then follows people and hears of new fans.
/* global document */
const form = /** @type {HTMLFormElement} */ (document.querySelector("form"));

/** @param {string} message */
function say(message) {
  const line = Object.assign(document.createElement("p"), { textContent: message });
  document.getElementById("news")?.append(line);
}

async function fetchToken() {
  return (await (await fetch("/fanwire/token")).json()).token;
}

/** @param {unknown} username */
async function start(username) {
  const { fanwireUrl, users } = await (await fetch("/settings")).json();
  const { connect } = await import(`${fanwireUrl}/fanwire.js`);
  const client = connect({ url: fanwireUrl, token: fetchToken });
  client.on("state", say);
  client.on("new_fan", (/** @type {{user: {name: string}}} */ { user }) => {
    say(`${user.name} follows you`);
  });
  for (const user of users) {
    if (user.username !== username) {
      const button = document.createElement("button");
      button.textContent = `Follow ${user.name}`;
      button.onclick = () =>
        client.call("follow", { user: user.id }).then(
          () => say(`You follow ${user.name}`),
          (/** @type {Error} */ error) => say(error.message),
        );
      document.getElementById("people")?.append(button);
    }
  }
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const fields = new FormData(form);
  const login = { username: fields.get("username"), password: fields.get("password") };
  form.hidden = (await fetch("/login", { method: "POST", body: JSON.stringify(login) })).ok;
  if (form.hidden) {
    await start(login.username);
  } else {
    say("The username or the password is wrong");
  }
});
