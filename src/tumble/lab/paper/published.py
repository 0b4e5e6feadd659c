"""What the paper states. Its numbers are kept as text, since the last digit matters."""

from typing import NamedTuple

TITLE = "Using neural networks to predict the range of projectile motions in viscous medium"
YEAR = 2023

GRAVITY = 9.8
GRID = {
    "mass": [hundredths / 100 for hundredths in range(2, 10)],
    "angle_deg": list(range(10, 90)),
    "speed": list(range(15, 26)),
    "b": [tenths / 10 for tenths in range(10, 50, 2)],
}
INPUTS = list(GRID)

TEST_SHARE = 0.2
HIDDEN_UNITS = 100
LEARNING_RATE = 0.001
EPOCHS = 1000
RMSE = 0.02207


class Row(NamedTuple):
    mass: float
    angle_deg: int
    speed: int
    b: float
    label: str
    prediction: str = ""


LABELS = (
    Row(0.02, 10, 15, 1, "1.65699250856122"),
    Row(0.02, 10, 16, 1, "1.83227485990107"),
    Row(0.02, 10, 17, 1, "2.01356601369026"),
    Row(0.02, 10, 18, 1, "2.20068717297175"),
    Row(0.09, 89, 22, 4.8, "0.131135770172690"),
    Row(0.09, 89, 23, 4.8, "0.140299594234527"),
    Row(0.09, 89, 24, 4.8, "0.149670151636403"),
    Row(0.09, 89, 25, 4.8, "0.159243089770685"),
)
"""Its table of the data. These labels are rounded."""

PREDICTIONS = (
    Row(0.05, 87, 23, 1.2, "0.615001", "0.679726"),
    Row(0.09, 68, 19, 3, "2.707170", "2.725363"),
    Row(0.01, 57, 19, 1.4, "1.876964", "1.886901"),  # this mass is not on the grid
    Row(0.09, 57, 19, 3.6, "3.424880", "3.418013"),
    Row(0.04, 29, 23, 2.8, "4.231864", "4.242589"),
    Row(0.08, 18, 24, 3.6, "4.760582", "4.760784"),
)
"""Its table of results. These labels are cut off, and not rounded."""
