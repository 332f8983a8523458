"""One module of handlers for each feature."""

from shapelens.lsp.features import (  # noqa: F401
    actions,
    completion,
    diagnostics,
    formatting,
    graph,
    hints,
    hover,
    lenses,
    lifecycle,
    models,
    navigation,
    rename,
    report,
    resize,
    settings,
    structure,
    sync,
    tried,
    workspace,
)
