"""A paper on learning the range of a throw: reproduced, checked against physics, and redone."""
