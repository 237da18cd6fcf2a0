-- Run in Neovim by test_lsp.py: waits for a diagnostic, and asks for completions after `l.` in the last line.
local patience = 120000
assert(vim.wait(patience, function() return #vim.diagnostic.get(0) > 0 end), "no diagnostic came")
local lines = vim.api.nvim_buf_get_lines(0, 0, -1, true)
local first = vim.diagnostic.get(0)[1]
local seen = { message = first.message, underlined = lines[first.lnum + 1]:sub(first.col + 1, first.end_col), completions = {} }

vim.api.nvim_win_set_cursor(0, { #lines, select(2, lines[#lines]:find("l.", 1, true)) })
local client = (vim.lsp.get_clients or vim.lsp.get_active_clients)()[1]
local params = vim.lsp.util.make_position_params(0, client.offset_encoding)
local answers = vim.lsp.buf_request_sync(0, "textDocument/completion", params, patience)
for _, item in ipairs(answers[client.id].result.items) do
  table.insert(seen.completions, item.label .. ":" .. item.detail)
end
vim.fn.writefile({ vim.fn.json_encode(seen) }, "seen.json")
vim.cmd("qall!")
