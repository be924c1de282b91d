"""``python -m gramzoo.cli``, for where the ``gramzoo`` command is not on the path."""

import sys

from gramzoo.cli.main import main

if __name__ == "__main__":
    sys.exit(main())
