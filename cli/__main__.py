"""`python -m gazerig.cli` is the gazerig command."""

from gazerig.cli.main import main

if __name__ == "__main__":
    raise SystemExit(main())
