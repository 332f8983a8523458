"""The diagnostic codes whose severity may be set."""

CODES = (
    "cycle",
    "duplicate-field",
    "duplicate-name",
    "input-mismatch",
    "internal-error",
    "invalid-attribute",
    "invalid-input",
    "invalid-value",
    "limit-exceeded",
    "rank-mismatch",
    "recorded-shape",
    "shape-mismatch",
    "syntax-error",
    "type-mismatch",
    "undefined-name",
    "unknown-enum-value",
    "unknown-field",
    "unknown-operator",
    "used-before-definition",
    "window-too-large",
)
