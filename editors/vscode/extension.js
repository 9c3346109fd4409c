// Most Markdown is not fiction, so this starts only beside a storyworld.toml, or when it is asked to.
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @type {LanguageClient | undefined} */
let client;

/** @param {vscode.ExtensionContext} context */
exports.activate = (context) => {
  const command = vscode.workspace.getConfiguration("storyworld").get("path");
  const documentSelector = ["markdown", "plaintext"].map((language) => ({ scheme: "file", language }));
  client = new LanguageClient("storyworld", "storyworld", { command, args: ["lsp"] }, { documentSelector });
  context.subscriptions.push(vscode.commands.registerCommand("storyworld.start", () => client.start()));
  return client.start();
};

exports.deactivate = () => client?.stop();
