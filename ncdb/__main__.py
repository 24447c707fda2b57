import sys

from ncdb.cli.main import main

sys.exit(main())
