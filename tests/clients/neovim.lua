-- Run by clients.test.js in the story's folder. Prints what it saw as JSON.
local seen, checks = {}, 0
local publish = vim.lsp.handlers["textDocument/publishDiagnostics"]
vim.lsp.handlers["textDocument/publishDiagnostics"] = function(problem, result, ...)
  if vim.uri_to_fname(result.uri) == vim.api.nvim_buf_get_name(0) then checks, seen.last = checks + 1, result.diagnostics end
  return publish(problem, result, ...)
end
local function next_check()
  local before = checks
  assert(vim.wait(60000, function() return checks > before end, 50), "no diagnostics came")
  return vim.diagnostic.get(0)
end
local function ask(method, parameters)
  return select(2, next(vim.lsp.buf_request_sync(0, method, parameters, 5000))).result
end
local function at(line, word)
  vim.api.nvim_win_set_cursor(0, { line, vim.fn.getline(line):find(word, 1, true) - 1 })
  return vim.lsp.util.make_position_params(0, "utf-16")
end

local is_done, problem = pcall(function()
  vim.cmd("edit 2.md")
  seen.at_first = #next_check()
  if vim.env.SLIP then
    vim.api.nvim_buf_set_lines(0, -1, -1, false, { "", vim.env.SLIP })
    local found = next_check()[1]
    seen.flagged = vim.fn.getline(3):sub(found.col + 1, found.end_col)
    seen.related = seen.last[1].relatedInformation[1].location
    seen.hover = ask("textDocument/hover", at(1, "Noor")).contents.value
    seen.definition = ask("textDocument/definition", at(3, "brown"))
    local range = vim.lsp.util.make_range_params(0, "utf-16")
    range.context = { diagnostics = {} }
    ask("workspace/executeCommand", ask("textDocument/codeAction", range)[1].command)
    seen.after_dismissal = #next_check()
    vim.cmd("silent write")
  end
end)
io.stdout:write(vim.json.encode(is_done and seen or { problem = problem }))
vim.cmd("qall!")
