"""Scripts: their steps, and what they wait for. `gas.Ability` is the face of this package."""
