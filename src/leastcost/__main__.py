"""`python -m leastcost`."""

import sys

from leastcost.cli import main

sys.exit(main())
