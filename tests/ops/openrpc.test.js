import assert from "node:assert/strict";
import { after, test } from "node:test";
import utilities from "@open-rpc/schema-utils-js";
import { httpRequest, startServer } from "../support/harness.js";

const server = await startServer();
after(() => server.stop());
const { text, headers } = await httpRequest(`${server.url}/openrpc.json`);

test("/openrpc.json is a valid OpenRPC document", () => {
  assert.match(headers["content-type"], /^application\/json/);
  assert.equal(utilities.validateOpenRPCDocument(JSON.parse(text)), true);
});

test("its schemas and the server agree on good and bad params", async () => {
  const document = await utilities.dereferenceDocument(JSON.parse(text));
  const validator = new utilities.MethodCallValidator(document);
  await server.signIn("7");
  const calls = [
    ["fans", { user: "7", limit: 200, order: "oldest" }, true],
    ["fans", { user: 7 }, true],
    ["fans", { user: "7", limit: 201 }, false],
    ["fans", { user: "7", order: "random" }, false],
    ["counts", { users: ["7"] }, true],
    ["counts", { users: Array(201).fill("7") }, false],
    ["counts", { users: "7" }, false],
  ];
  for (const [method, params, isGood] of calls) {
    const what = `${method} ${JSON.stringify(params)}`;
    assert.equal(validator.validate(method, params).length === 0, isGood, what);
    assert.equal((await server.api(method, params)).status, isGood ? 200 : 400, what);
  }
});

test("every method says what it does, what it gives and who may call it", () => {
  for (const method of JSON.parse(text).methods) {
    assert.ok(method.summary && method.result.description, method.name);
    assert.ok(method["x-callers"].length > 0, method.name);
  }
});
