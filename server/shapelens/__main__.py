"""The `shapelens` program."""

import gc


def run() -> None:
    """Without the cyclic collector, which would scan each graph as it is built and once more at exit.

    Commands that outlive one graph collect by themselves.
    """
    gc.disable()
    from shapelens.cli.main import main

    try:
        main(prog_name="shapelens")
    finally:
        gc.freeze()


if __name__ == "__main__":
    run()
