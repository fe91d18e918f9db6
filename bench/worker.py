"""Runs one function of `timing` in a fresh process: JSON in the argument, JSON on the last line."""

import json
import sys

from . import timing
from .cases import Case

if __name__ == "__main__":
    function, fields, *arguments = json.loads(sys.argv[1])
    print(json.dumps(getattr(timing, function)(Case(**fields), *arguments)))
