-- shapelens for Neovim 0.11 or later. Copy this file to ~/.config/nvim/plugin/.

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
  },
})

vim.lsp.config("shapelens", {
  cmd = { "shapelens", "serve" },
  filetypes = { "pbtxt", "onnxtext", "migraphx" },
  root_markers = { "shapelens.yaml", ".git" },
  -- For example: inputs = { "data=1,3,224,224" }, phase = "train"
  settings = { shapelens = { inlayHints = true } },
  on_attach = function(_, buffer)
    vim.bo[buffer].commentstring = "# %s"
    vim.lsp.inlay_hint.enable(true, { bufnr = buffer })
  end,
})
vim.lsp.enable("shapelens")
