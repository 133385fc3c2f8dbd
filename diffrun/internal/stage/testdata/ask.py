"""Asks in each way that a console program does, after a pause that is no prompt."""

import getpass
import os
import select
import sys
import time

print("thinking", end="", flush=True)
time.sleep(0.05)
print(" on", os.get_terminal_size().columns, "columns")
name = input("name? ")
secret = getpass.getpass("secret? ")
print("polled? ", end="", flush=True)
select.select([sys.stdin], [], [])
print(name, len(secret), sys.stdin.readline().strip(), file=sys.stderr)
try:
    input("more? ")
except EOFError:
    print("ended")
