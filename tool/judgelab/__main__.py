from judgelab.cli import program

raise SystemExit(program())
