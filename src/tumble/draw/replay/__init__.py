"""The replay page: one HTML file that plays a recording with no network and no kernel.

`schedule` chooses the instants, `content` and `looks` say what there is to show, `packing` makes
that small, and `page` wraps it in the files of `web/`.
"""

from tumble.draw.replay.page import notebook_html, write_replay
from tumble.draw.replay.schedule import replay_speed

__all__ = ["notebook_html", "replay_speed", "write_replay"]
