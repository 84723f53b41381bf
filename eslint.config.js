import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["build*/", "**/dist/"] },
  js.configs.recommended,
  {
    rules: {
      curly: "error",
      eqeqeq: ["error", "always", { null: "ignore" }],
      "no-var": "error",
      "prefer-const": "error",
      "no-unused-vars": ["error", { ignoreRestSiblings: true, argsIgnorePattern: "^_" }],
    },
  },
  { ignores: ["web/**"], languageOptions: { globals: globals.nodeBuiltin } },
  { files: ["bench/peers/bun.js"], languageOptions: { globals: { Bun: "readonly" } } },
  // Browser tests hand functions to the page.
  { files: ["web/**", "tests/web/**"], languageOptions: { globals: globals.browser } },
  {
    files: ["web/**"],
    rules: {
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: "Users' text must stay text: build nodes instead.",
        })),
      ],
    },
  },
];
