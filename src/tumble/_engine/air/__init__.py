"""Motion through a fluid: the one drag model behind throws, bodies and fits."""
