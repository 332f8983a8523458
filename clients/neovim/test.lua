-- From the checkout's root, with `shapelens` on PATH:
--   nvim --clean --headless -n -l clients/neovim/test.lua

local PATIENCE = 90000 -- milliseconds

local function await(what, condition)
  assert(vim.wait(PATIENCE, condition, 50), "timed out waiting for " .. what)
  io.write("ok: ", what, "\n")
end

local function errors()
  return vim.diagnostic.get(0, { severity = vim.diagnostic.severity.ERROR })
end

local function holds(value, text)
  return vim.inspect(value):find(text, 1, true) ~= nil
end

vim.cmd("filetype on")
dofile("clients/neovim/shapelens.lua")

for _, name in ipairs({
  "a.prototxt", "a.pbtxt", "a.textproto", "a.recipe", "a.onnxtxt", "a.migraphx", "dump/ge_proto_00001_Build.txt",
}) do
  local filetype = vim.filetype.match({ filename = name })
  assert(vim.list_contains(vim.lsp.config.shapelens.filetypes, filetype), name .. " is not served")
end

for _, case in ipairs({
  { "net.pt", 'layer { name: "a" }', true },
  { "weights.pt", "PK", false },
  { "run.txt", "Running [ MIGraphX Version: 2.14.0 ]: migraphx-driver read a.onnx", true },
  { "notes.txt", "Hello", false },
}) do
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, { case[2] })
  local filetype = vim.filetype.match({ filename = case[1], buf = buffer })
  assert(vim.list_contains(vim.lsp.config.shapelens.filetypes, filetype) == case[3], case[1] .. " is mistaken")
end

local broken = vim.fn.readfile("examples/caffe/unet-broken.prototxt")
local path = vim.fn.tempname() .. ".prototxt"
vim.fn.writefile(broken, path)
vim.cmd.edit(path)

await("the error", function()
  return #errors() == 1 and holds(errors(), "Concat needs equal heights")
end)
await("an inlay hint", function()
  return holds(vim.lsp.inlay_hint.get({ bufnr = 0 }), "[1, 16, 64, 64]")
end)

local client = vim.lsp.get_clients({ name = "shapelens" })[1]
vim.api.nvim_win_set_cursor(0, { errors()[1].lnum + 1, errors()[1].end_col - 2 })
local position = vim.lsp.util.make_position_params(0, client.offset_encoding)
local hover = client:request_sync("textDocument/hover", position, PATIENCE)
assert(holds(hover, "float32[1, 16, 60, 60]"), "the hover is " .. vim.inspect(hover))

vim.lsp.buf.code_action({
  apply = true,
  filter = function(action)
    return vim.startswith(action.title, "Set pad: 1")
  end,
})
await("the quick fix", function()
  return #errors() == 0 and vim.bo.modified
end)
vim.cmd("silent write")
local mended = table.concat(broken, "\n"):gsub("pad: 0", "pad: 1")
assert(table.concat(vim.fn.readfile(path), "\n") == mended, "the fix changed something else")

local function opened(suffix, lines)
  local name = vim.fn.tempname() .. suffix
  vim.fn.writefile(lines, name)
  vim.cmd.edit(name)
  return vim.api.nvim_get_current_buf()
end

local other = opened(".yaml", { "backbone: resnet", "head: linear" })
for suffix, lines in pairs({
  [".yaml"] = { "backbone:", "  - [-1, 1, Conv, [16, 3, 2]]", "head:", "  - [[0], 1, Detect, [2]]" },
  [".cfg"] = { "[net]", "width=640", "height=640", "channels=3", "[convolutional]", "filters=16", "stride=2" },
}) do
  local buffer = opened(suffix, lines)
  await("a layer's index in " .. suffix, function()
    return holds(vim.lsp.inlay_hint.get({ bufnr = buffer }), "#0 float32[1, 16, 320, 320]")
  end)
end
assert(#vim.lsp.get_clients({ bufnr = other }) == 0, "other YAML is served")

client:stop()
await("the server's end", function()
  return vim.lsp.get_client_by_id(client.id) == nil
end)
