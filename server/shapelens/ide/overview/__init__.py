"""The whole of one graph, folded and grouped for reading. `page/` draws it, in VS Code and in a file of HTML."""
