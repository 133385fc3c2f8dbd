"""The tool families. Each module's TOOLS are registered, in order of the modules' names."""

import sys

from standin import modules
from standin.agent.tool import register

for _family in modules(sys.modules[__name__]):
    for _tool in getattr(_family, "TOOLS", ()):
        register(_tool)
