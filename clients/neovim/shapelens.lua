-- shapelens for Neovim 0.11 or later. Copy this file to ~/.config/nvim/plugin/.

-- Other programs use these suffixes too, so a line near the top must tell.
local function if_it_has(line_start, filetype)
  return function(_, buffer)
    for _, line in ipairs(buffer and vim.api.nvim_buf_get_lines(buffer, 0, 40, false) or {}) do
      if line:find(line_start) then
        return filetype
      end
    end
  end
end
local driver_output = if_it_has("^Running %[ MIGraphX Version", "migraphx")

vim.filetype.add({
  extension = {
    prototxt = "pbtxt",
    prototext = "pbtxt",
    pbtext = "pbtxt",
    recipe = "pbtxt",
    onnxtxt = "onnxtext",
    onnxtext = "onnxtext",
    migraphx = "migraphx",
  },
  pattern = {
    ["ge_proto_.*%.txt"] = "pbtxt",
    ["dynamo_.*_graph.*%.txt"] = "pbtxt",
    [".*%.pt"] = if_it_has("^layers?%s*{", "pbtxt"),
    [".*%.txt"] = driver_output,
    [".*%.log"] = driver_output,
    [".*%.out"] = driver_output,
  },
})

-- YOLO's and Darknet's files keep their filetypes, and other files of these types are left alone.
local signs = {
  yaml = { "\n['\"]?backbone['\"]?%s*:", "\n['\"]?head['\"]?%s*:", "[%[%-]%s*%-1%f[%D]" },
  cfg = { "\n%s*%[net%a*%]", "\n%s*%[con[vn]%a*%]" },
}

local function may_be_graph(buffer)
  local head = "\n" .. table.concat(vim.api.nvim_buf_get_lines(buffer, 0, 1000, false), "\n")
  return vim.iter(signs[vim.bo[buffer].filetype] or {}):all(function(sign)
    return head:find(sign) ~= nil
  end)
end

vim.lsp.config("shapelens", {
  cmd = { "shapelens", "serve" },
  filetypes = { "pbtxt", "onnxtext", "migraphx", "yaml", "cfg" },
  root_dir = function(buffer, attach)
    if may_be_graph(buffer) then
      attach(vim.fs.root(buffer, { "shapelens.yaml", ".git" }))
    end
  end,
  -- For example: inputs = { "data=1,3,224,224" }, phase = "train"
  settings = { shapelens = { inlayHints = true } },
  on_attach = function(_, buffer)
    vim.bo[buffer].commentstring = "# %s"
    vim.lsp.inlay_hint.enable(true, { bufnr = buffer })
  end,
})
vim.lsp.enable("shapelens")
