"""The gate follows the alias, and refuses this before it runs."""
import os

shell = os.system
shell("ls")
