"""Find the command, import only its module, and turn errors into one message."""

import sys

# Command: (module in gazerig.cli, what it does).
COMMANDS = {
    "demo": ("demo", "try it all: a short session, two simulated cohorts and their reports"),
    "init": ("init", "make a study folder to edit: script, settings and rig file"),
    "check": ("check", "test the rig before the participant arrives"),
    "run": ("run", "run a session"),
    "resume": ("resume", "continue an unfinished session"),
    "pilot": ("pilot", "run a simulated cohort in virtual time"),
    "status": ("status", "list who is done, unfinished, shortened or excluded"),
    "verify": ("verify", "check files against their checksums"),
    "fetch-edf": ("fetch_edf", "fetch a session's EDF file from the EyeLink Host"),
    "import": ("import_", "turn other software's recordings into sessions"),
    "analyze": ("analyze", "fixations, quality, maps, VAC, ratings and a report"),
    "export": ("export", "write sessions as BIDS, CSV or Parquet"),
    "stimuli render": ("render", "render four views of each 3D model"),
    "stimuli synthesize": ("synthesize", "synthesize textures by four methods"),
    "stimuli select": ("select", "pick objects or views that cover the VAC range"),
    "predict": ("predict", "saliency maps and VAC with no experiment"),
    "refit": ("refit", "fit a saliency model's head on recorded fixations"),
    "texture": ("texture", "structural error; train, evaluate and apply the texture models"),
}


def main(argv: list[str] | None = None) -> int:
    words = sys.argv[1:] if argv is None else argv
    for stream in (sys.stdout, sys.stderr):
        # A file name that the terminal cannot encode must not end the program.
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="backslashreplace")
    for name in COMMANDS:
        if words[: len(name.split())] == name.split():
            return _run(name, words[len(name.split()) :])
    if words == ["--version"]:
        from importlib.metadata import version

        print("gazerig", version("gazerig"))
        return 0
    asked = bool({"-h", "--help"} & set(words))
    group = [name for name in COMMANDS if name.split()[:1] == words[:1]]
    if words and not asked and not group:
        print(f"gazerig: there is no command {words[0]!r}. See gazerig --help.", file=sys.stderr)
        return 2
    listing = "\n".join(f"  {name:20}{COMMANDS[name][1]}" for name in group or COMMANDS)
    print(
        f"usage: gazerig COMMAND ...\n\n{listing}\n\nOptions: gazerig COMMAND --help",
        file=sys.stdout if asked else sys.stderr,
    )
    return 0 if asked else 2


def _run(name: str, words: list[str]) -> int:
    import argparse
    import importlib
    import logging

    from gazerig.session.errors import GazerigError

    module_name, summary = COMMANDS[name]
    module = importlib.import_module(f"gazerig.cli.{module_name}")
    parser = argparse.ArgumentParser(prog=f"gazerig {name}", description=summary)
    module.add_arguments(parser)
    args = parser.parse_args(words)
    logger, handler = logging.getLogger("gazerig"), logging.StreamHandler()
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        return int(module.run(args))
    except (GazerigError, OSError) as error:
        print(f"gazerig: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("gazerig: interrupted.", file=sys.stderr)
        return 130
    finally:
        logger.removeHandler(handler)
