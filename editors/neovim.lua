-- For init.lua. It starts storyworld on text and Markdown files under a folder that has a storyworld.toml.
local clients = {}
vim.api.nvim_create_autocmd("FileType", {
  pattern = { "markdown", "text" },
  callback = function(event)
    local settings = vim.fn.findfile("storyworld.toml", vim.fn.escape(vim.fn.expand("<afile>:p:h"), " ,") .. ";")
    if settings == "" then return end
    local root = vim.fn.fnamemodify(settings, ":p:h")
    local start = vim.lsp.start or vim.lsp.start_client
    clients[root] = clients[root] or start({ name = "storyworld", cmd = { "storyworld", "lsp" }, root_dir = root })
    vim.lsp.buf_attach_client(event.buf, clients[root])
  end,
})
