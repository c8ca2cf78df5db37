"""The application layer. The command line, the API, the service and the studio all work through it.

A `Request` is prepared into a `Setup`. Each module here turns that into a `Job`, which knows its worst cost, and is run
once that is agreed to.
"""

from critic.jobs.job import Job
from critic.jobs.request import Request
from critic.jobs.setup import Setup, prepare

__all__ = ["Job", "Request", "Setup", "prepare"]
