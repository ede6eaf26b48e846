"""`capped.py BYTES SECONDS COMMAND...`: runs it under caps on memory and CPU time.

The last line of output tells how it ended. This is a process of its own, and a small one, because
a child's peak of memory starts from its parent's.
"""

import json
import os
import resource
import signal
import subprocess
import sys

memory, seconds, *command = sys.argv[1:]
resource.setrlimit(resource.RLIMIT_DATA, (int(memory), int(memory)))
resource.setrlimit(resource.RLIMIT_CPU, (int(seconds), int(seconds)))
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
# Arrow's own allocator reserves gigabytes that it never touches, and the cap counts those.
os.environ["ARROW_DEFAULT_MEMORY_POOL"] = "system"

with subprocess.Popen(command) as child:
    signal.signal(signal.SIGTERM, lambda *_: child.terminate())
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
cost = {"seconds": usage.ru_utime + usage.ru_stime, "memory": peak}
print("\n" + json.dumps({"code": child.returncode, **cost}))
