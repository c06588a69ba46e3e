"""The entry point of `workbench` and of `python -m workbench`."""

from mtcore.base.process import launch


def main() -> None:
    launch("workbench.cli")


if __name__ == "__main__":
    main()
