"""What to say of the text under the pointer."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, cast

from shapelens.graph.model import Node
from shapelens.graph.nesting import Nested
from shapelens.graph.spot import Word
from shapelens.ide import names, summaries
from shapelens.ide.index import Index, Span, title
from shapelens.ide.markup import Markup
from shapelens.ide.origins import node_origin

Sections = list[list[str]]


class Hover(NamedTuple):
    span: Span
    text: str


def hover(index: Index, offset: int, markup: Markup, more: Sequence[list[str]] = ()) -> Hover | None:
    span, sections = _explain(index, offset, markup)
    text = markup.page([*sections, *more] if sections else ())
    return Hover(span, text) if text else None


def _explain(index: Index, offset: int, markup: Markup) -> tuple[Span, Sections]:
    marks, use = index.marks_at(offset), names.use_at(index, offset)
    if use and not (use.writes and index.dialect.naming.names_nodes):
        return index.span(use.marked.mark.place), _tensor(index, use, markup)
    for marked in marks:
        if marked.mark.kind in ("op", "name", "output") and isinstance(marked.nested.item, Node):
            return index.span(marked.mark.place), _node(index, marked.nested, marked.nested.item, markup)
    nested = index.item_at(offset)
    argument = _argument_at(index, offset)
    if nested and isinstance(nested.item, Node) and not argument:
        start, end = index.span(nested.item.at.name_place)
        if start <= offset <= end:
            return (start, end), _node(index, nested, nested.item, markup)
    span, word = argument or _word_at(index, offset)
    sections = [summaries.word_lines(word, markup)] if word else []
    if marks and (found := index.node_at(offset)):
        sections += [summaries.work_lines(index, found, markup), summaries.output_lines(index, found, markup)]
        span = span if word else index.span(marks[0].mark.place)
    return span, sections


def _argument_at(index: Index, offset: int) -> tuple[Span, Word] | None:
    for marked in index.marks_at(offset):
        mark, node = marked.mark, marked.nested.item
        is_attribute = mark.kind == "attribute" and isinstance(node, Node)
        if is_attribute and (word := index.dialect.argument(cast(Node, node), str(mark.key), index.snapshot)):
            return index.span(mark.place), word
    return None


def _word_at(index: Index, offset: int) -> tuple[Span, Word | None]:
    found = index.spot_at(offset)
    if found is None:
        return (offset, offset), None
    span = index.span(found[1])
    text = index.document.buffer.slice(*span)
    return span, next((word for word in found[0].words if word.text == text), None)


def _tensor(index: Index, use: names.Use, markup: Markup) -> Sections:
    found = names.source(index, use)
    if found is None:
        for record in names.records(index, use)[-1:]:
            return [[*summaries.tensor_lines(index, use.name, record.tensor, markup), "As recorded"]]
        return [[_left_out(index, use.marked.nested)]]
    site, output = found
    if output < 0:
        return [[f"Runs after {markup.text(site.node.op)} {markup.code(use.name)}"]]
    name, inferred = index.dialect.tensor_name(site.node, output), site.certain
    lines = [*summaries.tensor_lines(index, name, inferred.output(output), markup)]
    if inferred.output(output) != site.output(output):
        lines.append("What depends on an error is shown as unknown")
    origin = [summaries.origin_line(index, site, name, markup), *_exported(index, site.node, markup)]
    if use.writes:
        return [lines, origin, *summaries.node_sections(index, site, markup)[1:]]
    return [lines, [*origin, *summaries.work_lines(index, site, markup)]]


def _node(index: Index, nested: Nested, node: Node, markup: Markup) -> Sections:
    word = index.dialect.document(node.op, index.snapshot)
    head = [f"{markup.bold(node.written_op)} {markup.code(title(node))}".strip()]
    if word:
        head += [markup.prose(word.doc), markup.code(word.detail)]
    head += _exported(index, node, markup)
    site = index.site(nested)
    if site is None:
        return [head, [_left_out(index, nested)]]
    sections = [head, *summaries.node_sections(index, site, markup)]
    outputs = index.outputs(nested)
    if len(outputs) == 1:
        sections[1] += [*summaries.tensor_lines(index, outputs[0].name, outputs[0].tensor, markup)][1:]
    return sections


def _exported(index: Index, node: Node, markup: Markup) -> list[str]:
    module, frame = node_origin(index.snapshot, node, index.exports.notes)
    if frame is None:
        return []
    line = markup.link(markup.code(frame.words()), index.exports.link(frame))
    return [f"Exported from {line}" + f" in {markup.code('.'.join(module))}" * bool(module)]


def _left_out(index: Index, nested: Nested) -> str:
    if not isinstance(nested.item, Node) or index.site(nested):
        return ""
    return f"This {index.dialect.node_word} is left out in the {index.snapshot.options.phase} phase"
