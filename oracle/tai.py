#!/usr/bin/env python3
"""A stand-in for tai.py: a working agent, written from a description of the original, which we do not have.

The code is in the standin package. This module gathers its public names, as a one-file tai.py has them:
those imported below, and whatever else a module there lists in __all__.
"""

import sys

from standin import public_names
from standin.agent.dispatch import Tools
from standin.agent.loop import Agent
from standin.cli.main import main
from standin.data import CORE_TOOLS, LAZY_NAME_STOP, TOOL_SCHEMAS, TOOL_TAGS
from standin.host.approval import Approval, Denied
from standin.host.ports import PortNotWired
from standin.llm.client import ChatClient
from standin.vault.store import Store

globals().update(public_names())

if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
