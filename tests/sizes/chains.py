"""Random chains of windows, joins and reshapes, and the cases of a dialect's table, for agreement.py."""

from tests.sizes.agreement import assert_agrees

IMAGE_STEPS = ("conv", "conv", "pool", "pool", "pad", "crop", "enlarge", "blocks", "add", "concat", "regroup")


def one_of_each_rule(cases, rule):
    """The valid cases, less those that differ from another only by an operator with the same rule."""
    valid = (case for case in cases if not case.refusal)
    return list({(rule.get(case.type), *map(tuple, case[1:])): case for case in valid}.values())


def complete_share(texts, **options):
    """Asserts agreement on each graph. To prove that no size works is complete too."""
    complete = []
    for label, text in texts:
        try:
            gaps = assert_agrees(text, **options).gaps
        except AssertionError as error:
            error.add_note(str(label))
            raise
        complete.append(all(gap.kind == "error" for gap in gaps))
    return sum(complete) / len(complete)
