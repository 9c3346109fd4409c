const recommended = require("@eslint/js").configs.recommended;
const globals = require("globals");

module.exports = [
  recommended,
  { files: ["src/**/*.js"], languageOptions: { globals: globals.browser } },
  { ignores: ["src/**"], languageOptions: { sourceType: "commonjs", globals: globals.node } },
];
