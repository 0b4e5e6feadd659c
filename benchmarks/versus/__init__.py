"""Scenes that one function builds in both tumble and Box2D, and the tables that compare them."""
