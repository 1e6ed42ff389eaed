"""What the agent's prompt promises is already imported."""
import datetime  # noqa: F401
import json  # noqa: F401
