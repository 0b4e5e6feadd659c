"""PyAV and OpenCV, or the command that installs them."""

from typing import Any

from tumble._extras import require

av: Any = require("av", "video")
cv2: Any = require("cv2", "video")
