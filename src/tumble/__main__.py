"""`python -m tumble` is the `tumble` command."""

import sys

from tumble.cli import main

if __name__ == "__main__":
    sys.exit(main())
