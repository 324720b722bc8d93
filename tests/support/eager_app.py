"""The app, with scans at the usual priority: at the lowest, they stand still while other tests fill the cores."""

from episode_browser.__main__ import main
from episode_browser.analysis.scan import workers

if __name__ == "__main__":
    workers.BACKGROUND_NICENESS = 0
    main()
