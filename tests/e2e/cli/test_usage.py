import re
import subprocess

import pytest

from support.program import AIRLOCK, airlock

COMMANDS = re.findall(r"^  ([a-z]+) ", airlock("--help").stdout.split("Exit codes")[0], re.M)


def test_version():
    assert re.fullmatch(r"airlock \d+\.\d+\.\d+\n", airlock("--version").stdout)


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example(command):
    done = airlock(command, "--help")
    assert done.code == 0
    assert f"airlock {command}" in done.stdout.split("Example:")[1]
    assert airlock("help", command).stdout == done.stdout


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("arguments, kind", [(["--no-such-flag"], "UsageError"),
                                             (["--policy", "absent.yaml"], "PolicyError")])
def test_every_command_fails_the_same_way(command, arguments, kind):
    operands = {"run": ["-c", "1"], "check": ["-c", "1"], "calc": ["1"], "scan": ["."]}
    done = airlock(command, *operands.get(command, []), *arguments, "--json")
    assert done.code == 2
    assert (done.json["schema"], done.json["status"]) == (1, "failed")
    assert done.json["error"]["type"] == kind
    assert arguments[-1] in done.json["error"]["message"]


@pytest.mark.parametrize("arguments, message", [
    ([], "no command"),
    (["chekc"], "Did you mean `airlock check`?"),
    (["run", "--timeuot", "1"], "Did you mean --timeout?"),
    (["run", "--timeout"], "needs a value"),
    (["run", "--markdown=yes"], "takes no value"),
    (["run"], "one source"),
    (["run", "a.py", "b.py"], "one source"),
    (["run", "absent.py"], "absent.py: No such file"),
    (["run", "."], "Is a directory"),
    (["run", "-c", "1", "--memory", "lots"], "--memory"),
    (["run", "-c", "1", "--isolation", "none"], "full or landlock"),
    (["run", "-c", "1", "--var", "x"], "NAME=JSON"),
    (["run", "-c", "1", "--var", "x=Ada"], "needs quotes"),
    (["run", "-c", "1", "--var", "1x=1"], "not a Python name"),
    (["run", "-c", "1", "--var", "class=1"], "keyword"),
    (["run", "-c", "1", "--var", "x=@absent.json"], "absent.json"),
    (["run", "-c", "1", "--env", "TZ"], "NAME=VALUE"),
    (["run", "-c", "1", "--input", "absent.csv"], "absent.csv"),
    (["run", "-c", "1", "--python", "/bin/true"], "/bin/true"),
    (["run", "-c", "1", "--out", "/dev/null/out"], "cannot put artifacts"),
    (["run", "-c", "1", "--log", "absent/log"], "cannot open the log"),
    (["\033[2J"], "\\x1b[2J"),
])
def test_bad_usage_gets_one_clear_message(arguments, message):
    done = airlock(*arguments)
    assert (done.code, done.stdout) == (2, "")
    assert message in done.stderr
    assert done.stderr.count("airlock: ") == 1


@pytest.mark.parametrize("redirection", [">/dev/full", ">&-"])
@pytest.mark.parametrize("arguments", ["policy", "check -c x --json", "calc 1", "run -c 1",
                                       "run -c 1 --json"])
def test_output_that_cannot_be_written_is_a_failure(arguments, redirection):
    done = subprocess.run(["sh", "-c", f'"$0" {arguments} {redirection}', AIRLOCK],
                          capture_output=True, text=True)
    assert done.returncode == 5
    assert "cannot write" in done.stderr
