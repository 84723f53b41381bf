import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { BINARY, ROOT, startServer, temporaryFolder } from "../support/harness.js";

test("the manual's backup and restore commands bring everything back", async (t) => {
  const manual = readFileSync(join(ROOT, "docs/operations.md"), "utf8");
  const section = manual.split("\n## ").find((text) => text.startsWith("Back up"));
  const script = [...section.matchAll(/```sh\n(.*?)```/gs)].map(([, code]) => code).join("");
  const cwd = temporaryFolder();
  const env = {
    PATH: `${dirname(BINARY)}:${process.env.PATH}`,
    DATA_DIR: join(cwd, "old"),
    NEW_DIR: join(cwd, "new"),
  };

  const old = await startServer({ login: "password", store: { dataDir: env.DATA_DIR } });
  t.after(() => old.stop());
  const [ada, bob] = [await old.signIn("ada"), await old.signIn("bob")];
  await ada.call("follow", { user: bob.id });
  execFileSync("sh", ["-ec", script], { cwd, env, stdio: "pipe", timeout: 60_000 });

  const restored = await startServer({ login: "password", store: { dataDir: env.NEW_DIR } });
  t.after(() => restored.stop());
  const again = await restored.authenticate(bob.token);
  assert.equal(again.auth.unread, 1);
  assert.deepEqual(await again.call("fans"), await bob.call("fans"));
});
