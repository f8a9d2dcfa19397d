"""The `charter` command."""

import os
import signal
import sys
from importlib import import_module

STANDALONE = {
    "check": "rules.management.commands.check_prompt",
    "import": "rules.management.commands.import_prompt",
    "export": "rules.management.commands.export",
    "push": "rules.management.commands.push",
    "slim": "rules.slimming.management.commands.slim",
    "eval": "rules.evaluation.management.commands.evaluate",
    "pull": "routing.management.commands.pull",
}
"""Commands for a laptop or a pipeline. They load no settings, so they make no data folder."""

USAGE = """\
usage: charter COMMAND [options]

On the server:
  serve     migrate, then run the web server, a worker and the scheduler
  token     issue an API token
  recover   print a link that sets a forgotten password
  migrate   bring the database up to date
  worker    run one more worker
  backup    write the database to a file, while serving
  restore   replace the database with a backup

Anywhere:
  check     find faults in prompt files, with no server

Against CHARTER_URL, with CHARTER_TOKEN:
  import    propose a prompt file as a change
  export    write a prompt to a folder, one file per rule
  push      propose such a folder as a change
  slim      propose moving rules out of the resident text
  eval      run a prompt's test cases
  pull      download the released bundle

`charter COMMAND --help` lists a command's options, and `charter --version` names the release.
`charter check --deploy` runs Django's checks of the server's settings."""


def main() -> None:
    try:
        try:
            _run(["charter", *sys.argv[1:]])
        finally:
            sys.stdout.flush()
    except BrokenPipeError:
        # The reader has left, as `head` does. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(128 + signal.SIGPIPE)


def _run(argv: list[str]) -> None:
    command = argv[1] if len(argv) > 1 else "--help"
    if command in ("--help", "-h"):
        print(USAGE)
    elif command in ("--version", "version"):
        from importlib.metadata import version

        print("charter", version("prompt-charter"))
    elif command in STANDALONE and argv[1:3] != ["check", "--deploy"]:
        import_module(STANDALONE[command]).Command().run_from_argv(argv)
    else:
        from django.core.exceptions import ImproperlyConfigured
        from django.core.management import execute_from_command_line, load_command_class

        os.environ.setdefault("DJANGO_SETTINGS_MODULE", "governance.settings")
        # The database holds memory, and a data folder that the operator made may be open to all.
        os.umask(0o077)
        try:
            if command == "serve":
                # It only supervises, and loading the apps would add a third to the server's memory.
                load_command_class("governance", command).run_from_argv(argv)
            else:
                execute_from_command_line(argv)
        except ImproperlyConfigured as error:
            sys.exit(str(error))
