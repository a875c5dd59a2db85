"""The process that matches one `allowed_pattern`. patterns.py starts this file as a script."""

import json
import re
import sys

if __name__ == "__main__":
    pattern, text = json.load(sys.stdin.buffer)
    found = re.match(pattern, text)
    json.dump(found is not None and found.end() == len(text), sys.stdout)
