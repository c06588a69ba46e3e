"""The entry point of `mtcore` and of `python -m mtcore`."""

from mtcore.base.process import launch


def main() -> None:
    launch("mtcore.cli")


if __name__ == "__main__":
    main()
