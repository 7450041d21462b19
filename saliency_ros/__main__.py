"""`python -m saliency_ros` is the `saliency` command."""

import sys

from saliency_ros.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
