"""The equations and the colouring that the solver, impacts and particles share."""
