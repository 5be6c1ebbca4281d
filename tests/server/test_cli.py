from longmemory import cli


def test_help_describes_our_commands(capsys):
    cli.list_commands()
    printed = capsys.readouterr().out
    assert "  ingest            Load files and folders as documents\n" in printed
    assert "startproject" not in printed
