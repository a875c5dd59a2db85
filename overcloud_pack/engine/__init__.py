"""Everything that depends on Mistral's internals: its modules, its tables and the wording of its errors.

These modules import Mistral inside their functions, since the pack also installs where Mistral is not.
"""
