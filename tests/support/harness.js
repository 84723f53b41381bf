// What a black-box test needs: the real binary, a real Redis, and clients.
export { BINARY, ROOT, runCommand } from "./binary.js";
export { CallError, Client } from "./client.js";
export { httpRequest } from "./http.js";
export { Child, temporaryFolder } from "./processes.js";
export { record } from "./record.js";
export { API_KEY, JWT_SECRET, PASSWORD, startServer } from "./server.js";
export { openStore } from "./store.js";
export { eventually, waitFor, withDeadline } from "./wait.js";
